package dev.waypost.broker;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Creates a broker's threads and pools, reports the failure of any of them, and joins them all at shutdown. */
final class BrokerThreads {
    private final String prefix;
    private volatile Consumer<Throwable> whenFailed;
    private final List<Thread> started = new CopyOnWriteArrayList<>();
    private final List<ThreadPoolExecutor> pools = new ArrayList<>();

    BrokerThreads(String prefix, Consumer<Throwable> whenFailed) {
        this.prefix = prefix;
        this.whenFailed = whenFailed;
    }

    Thread newThread(String job, Runnable task) {
        Thread thread = new Thread(task, prefix + "-" + job);
        thread.setDaemon(false);
        thread.setUncaughtExceptionHandler((failed, cause) -> whenFailed.accept(cause));
        started.add(thread);
        return thread;
    }

    /**
     * Threads start when they are first needed. After a task has failed, the pool runs no other: a checkpoint must not
     * follow a page that could not be written.
     */
    Executor newPool(String job, int size) {
        ThreadPoolExecutor pool =
                new ThreadPoolExecutor(
                        size,
                        size,
                        0,
                        TimeUnit.SECONDS,
                        new LinkedBlockingQueue<>(),
                        task -> newThread(job, task),
                        new ThreadPoolExecutor.DiscardPolicy()) {
                    @Override
                    protected void afterExecute(Runnable task, @Nullable Throwable failure) {
                        if (failure != null) {
                            shutDown(this);
                        }
                    }
                };
        pools.add(pool);
        return pool;
    }

    /** Drops queued tasks and joins the threads. No task is interrupted, since that would close its file. */
    void stopAll() {
        pools.forEach(BrokerThreads::shutDown);
        started.forEach(BrokerThreads::join);
        // Whoever still holds a pool should not keep the whole broker on the heap.
        whenFailed = cause -> {};
    }

    static void join(Thread thread) {
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException later) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static void shutDown(ThreadPoolExecutor pool) {
        pool.shutdown();
        pool.getQueue().clear();
    }
}

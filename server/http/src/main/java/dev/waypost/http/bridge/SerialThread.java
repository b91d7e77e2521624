package dev.waypost.http.bridge;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One thread that runs tasks in order, so that their state needs no lock. Once closed, it drops new tasks. */
public final class SerialThread implements Executor, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SerialThread.class);

    private final ScheduledThreadPoolExecutor pool;

    public SerialThread(String name) {
        pool = new ScheduledThreadPoolExecutor(
                1, task -> new Thread(task, name), new ThreadPoolExecutor.DiscardPolicy());
        pool.setRemoveOnCancelPolicy(true);
    }

    @Override
    public void execute(Runnable task) {
        pool.execute(logged(task));
    }

    /** Returns an action that cancels the task. */
    public Runnable schedule(long millis, Runnable task) {
        Future<?> scheduled = pool.schedule(logged(task), millis, TimeUnit.MILLISECONDS);
        return () -> scheduled.cancel(false);
    }

    /** Runs the task on this thread once the future has completed, normally or not. */
    @SuppressWarnings("FutureReturnValueIgnored") // Whatever the task throws is logged.
    public void whenDone(CompletableFuture<?> work, Runnable task) {
        work.whenComplete((result, failure) -> execute(task));
    }

    @Override
    public void close() {
        pool.shutdownNow();
        try {
            pool.awaitTermination(1, TimeUnit.MINUTES);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static Runnable logged(Runnable task) {
        return () -> {
            try {
                task.run();
            } catch (RuntimeException failure) {
                LOG.error("a task of {} failed", Thread.currentThread().getName(), failure);
            }
        };
    }
}

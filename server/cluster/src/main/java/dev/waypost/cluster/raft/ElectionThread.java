package dev.waypost.cluster.raft;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Runs the steps of elections, which wait for the disk: for the log's last write, and for the vote's. Any of them may
 * get lost, as on a network, so they are dropped once a hung disk has let too many pile up.
 */
final class ElectionThread implements Executor {
    private static final int MAX_WAITING = 64;

    private final ThreadPoolExecutor thread;
    private final Consumer<Throwable> whenFailed;

    ElectionThread(String name, Consumer<Throwable> whenFailed) {
        this.whenFailed = whenFailed;
        this.thread = new ThreadPoolExecutor(
                1,
                1,
                0,
                SECONDS,
                new ArrayBlockingQueue<>(MAX_WAITING),
                task -> new Thread(task, name),
                new ThreadPoolExecutor.DiscardPolicy());
    }

    @Override
    public void execute(Runnable step) {
        thread.execute(() -> {
            try {
                step.run();
            } catch (RuntimeException failure) {
                if (!thread.isShutdown()) {
                    whenFailed.accept(failure);
                }
            }
        });
    }

    boolean isBusy() {
        return thread.getActiveCount() > 0;
    }

    /** Takes no more steps, and interrupts the one under way, which after a failed write would wait for ever. */
    void close() throws InterruptedException {
        thread.shutdownNow();
        var unused = thread.awaitTermination(1, TimeUnit.DAYS);
    }
}

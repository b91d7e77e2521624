package dev.waypost.bench;

import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;

/** Runs the same work on several threads, and waits for all of them. */
public final class Parallel {
    public interface Work {
        void run(int thread) throws Exception;
    }

    private Parallel() {}

    /** Throws as soon as any thread has failed. */
    public static void run(int count, Work work) throws Exception {
        var threads = Executors.newFixedThreadPool(count);
        try {
            var finished = new ExecutorCompletionService<Integer>(threads);
            IntStream.range(0, count).forEach(thread -> {
                var unused = finished.submit(() -> {
                    work.run(thread);
                    return thread;
                });
            });
            for (int i = 0; i < count; i++) {
                finished.take().get();
            }
        } finally {
            threads.shutdownNow();
        }
    }
}

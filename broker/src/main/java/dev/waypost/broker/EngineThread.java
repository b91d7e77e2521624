package dev.waypost.broker;

import dev.waypost.engine.Engine;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The thread that owns the engine. It runs the tasks that have arrived, then a round, then sleeps if it may. */
final class EngineThread implements Executor {
    /** The wall clock can be set while the thread sleeps. */
    private static final long MAX_SLEEP_MILLIS = 1000;

    private static final int MAX_TASKS_PER_ROUND = 4096;

    private final ConcurrentLinkedQueue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private volatile @Nullable Thread thread;
    private volatile boolean ended;

    /** Tasks that arrived earlier have waited for this. */
    void start(Engine engine, Threads threads) {
        Thread owner = threads.newThread("engine", () -> run(engine));
        thread = owner;
        owner.start();
    }

    @Override
    public void execute(Runnable task) {
        if (!ended) {
            tasks.add(task);
            LockSupport.unpark(thread);
        }
    }

    void end() {
        ended = true;
        LockSupport.unpark(thread);
    }

    private void run(Engine engine) {
        while (!ended) {
            for (int i = 0; i < MAX_TASKS_PER_ROUND && !tasks.isEmpty(); i++) {
                tasks.remove().run();
            }
            long nowMillis = System.currentTimeMillis();
            long sleepMillis = Math.min(engine.runRound(nowMillis) - nowMillis, MAX_SLEEP_MILLIS);
            if (sleepMillis > 0 && tasks.isEmpty() && !ended) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(sleepMillis));
            }
        }
    }
}

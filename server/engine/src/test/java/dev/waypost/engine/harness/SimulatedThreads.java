package dev.waypost.engine.harness;

import dev.waypost.engine.api.RoundRunner;
import dev.waypost.store.StoreExecutors;
import dev.waypost.store.simulated.SimulatedExecutors;
import java.util.ArrayDeque;
import java.util.SplittableRandom;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;

/**
 * The threads of one broker. As on the real engine thread, a round runs after tasks or when it is due, and at no
 * other time, so a missing wake-up shows as a stall.
 */
public final class SimulatedThreads {
    private final RandomGenerator random;
    private final SimulatedExecutors all;
    private final Executor engineThread;
    private final LongSupplier clock;
    private final ArrayDeque<Runnable> engineTasks = new ArrayDeque<>();
    private RoundRunner runner;
    private long roundDueAtMillis;
    private boolean roundIsQueued;

    public SimulatedThreads(long seed, LongSupplier clock) {
        this.random = new SplittableRandom(seed);
        this.all = new SimulatedExecutors(random.nextLong());
        this.engineThread = all.executors().engine();
        this.clock = clock;
    }

    public StoreExecutors executors() {
        StoreExecutors plain = all.executors();
        return new StoreExecutors(
                this::runOnEngine, plain.journal(), plain.index(), plain.reads(), plain.housekeeping());
    }

    /** Starts running rounds, and the engine's tasks that were queued while it was paused. */
    public void start(RoundRunner toRun) {
        runner = toRun;
        engineTasks.forEach(waiting -> engineThread.execute(this::runNextTask));
        queueRound();
    }

    /** Runs the engine's tasks that are queued, and then no more until the next {@link #start}. */
    public void pause(Runnable whenPaused) {
        runOnEngine(() -> {
            runner = null;
            whenPaused.run();
        });
    }

    private boolean isPaused() {
        return runner == null;
    }

    public void runOnEngine(Runnable task) {
        engineTasks.addLast(task);
        engineThread.execute(this::runNextTask);
    }

    public void runRoundIfDue() {
        if (roundDueAtMillis <= clock.getAsLong()) {
            queueRound();
        }
    }

    /** Runs one task of some thread, and returns false if all are idle. */
    public boolean step() {
        return all.step();
    }

    public void runUntilIdle() {
        all.runUntilIdle();
    }

    /** Lets other threads overtake the calling one, now and then. */
    public void interleave() {
        while (random.nextInt(3) == 0) {
            all.step();
        }
    }

    private void runNextTask() {
        if (!isPaused() && !engineTasks.isEmpty()) {
            engineTasks.removeFirst().run();
            queueRound();
        }
    }

    private void queueRound() {
        if (!roundIsQueued) {
            roundIsQueued = true;
            engineThread.execute(this::runRound);
        }
    }

    private void runRound() {
        roundIsQueued = false;
        if (!isPaused()) {
            roundDueAtMillis = runner.runRound(clock.getAsLong());
            runRoundIfDue();
        }
    }
}

package dev.waypost.store.simulated;

import dev.waypost.store.StoreExecutors;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;

/** The store's threads as queues of tasks. The caller's thread runs them, in an order that the seed picks. */
public final class SimulatedExecutors {
    private static final int MAX_STEPS_TO_IDLE = 1_000_000;
    private static final int MAX_SPEED = 30;

    private final RandomGenerator random;
    private final List<Worker> all = new ArrayList<>();
    private final StoreExecutors executors;

    public SimulatedExecutors(long seed) {
        this.random = new SplittableRandom(seed);
        Worker[] readers = {add(), add()};
        Executor reads = task -> readers[random.nextInt(readers.length)].execute(task);
        this.executors = new StoreExecutors(add(), add(), add(), reads, add());
    }

    public StoreExecutors executors() {
        return executors;
    }

    /** Runs one task, and returns false if none can run. Called from within a task, it runs another worker's. */
    public boolean step() {
        int total = 0;
        for (Worker worker : all) {
            total += worker.odds();
        }
        int ticket = total == 0 ? 0 : random.nextInt(total);
        for (Worker worker : all) {
            ticket -= worker.odds();
            if (ticket < 0) {
                worker.runNext();
                return true;
            }
        }
        return false;
    }

    public void runUntilIdle() {
        for (int steps = 0; step(); steps++) {
            if (steps == MAX_STEPS_TO_IDLE) {
                throw new IllegalStateException("the workers never come to rest");
            }
        }
    }

    /** Speeds differ widely, so that in some runs one worker falls far behind the others. */
    private Worker add() {
        Worker worker = new Worker(1 + random.nextInt(1 + random.nextInt(MAX_SPEED)));
        all.add(worker);
        return worker;
    }

    private static final class Worker implements Executor {
        private final ArrayDeque<Runnable> tasks = new ArrayDeque<>();
        private final int speed;
        private boolean busy;

        Worker(int speed) {
            this.speed = speed;
        }

        @Override
        public void execute(Runnable task) {
            tasks.addLast(task);
        }

        int odds() {
            return busy || tasks.isEmpty() ? 0 : speed;
        }

        void runNext() {
            busy = true;
            try {
                tasks.removeFirst().run();
            } finally {
                busy = false;
            }
        }
    }
}

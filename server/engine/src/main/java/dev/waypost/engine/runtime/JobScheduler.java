package dev.waypost.engine.runtime;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs work that may be too long for one turn, a step at a time. The request that started a job is answered once the
 * job has ended, and its connection's later requests wait as long. A job is not durable: each step must leave a state
 * from which a restart can go on.
 */
public final class JobScheduler {
    private final WorkBudget budget;
    private final TurnScheduler scheduler;
    /** The jobs of the request being handled, or of the running job's request. Null until a job has to wait. */
    private @Nullable Group current;

    JobScheduler(WorkBudget budget, TurnScheduler scheduler) {
        this.budget = budget;
        this.scheduler = scheduler;
    }

    /** Does as much as the present slice allows, which is all of a small job, and the rest in later turns. */
    public void run(String host, Job job) {
        while (!budget.isSliceOver()) {
            if (!step(job)) {
                return;
            }
        }
        runLater(host, job);
    }

    /** As {@link #run}, with a step for each item. */
    public <T> void forEach(String host, Iterator<T> items, Consumer<T> action) {
        if (items.hasNext()) {
            run(host, () -> {
                action.accept(items.next());
                return items.hasNext();
            });
        }
    }

    /**
     * As {@link #forEach}, where each step may pass on some results.
     *
     * @return all the results; ask for them only once the request is answered, which is after the job has
     *     ended
     */
    public <T, R> Supplier<List<R>> collect(String host, List<T> items, BiConsumer<T, Consumer<R>> step) {
        List<R> results = new ArrayList<>();
        Iterator<T> remaining = items.iterator();
        forEach(host, remaining, item -> step.accept(item, results::add));
        return () -> {
            if (remaining.hasNext()) {
                throw new IllegalStateException("the results of a job were asked for before it had ended");
            }
            return results;
        };
    }

    /** Runs the whole job in later turns, for steps that may be slow: a slice checks the time only after 16 KiB. */
    public void runLater(String host, Job job) {
        if (current == null) {
            current = new Group();
        }
        current.running++;
        scheduler.requeue(new RunningJob(host, job, current));
    }

    /** Call before and after a request, so that each request gets a new slice and waits only for its own jobs. */
    public void switchRequest() {
        current = null;
        budget.beginSlice();
    }

    /** Whether the request has started a job that has not ended. */
    public boolean areRunning() {
        return current != null;
    }

    /** Runs the action once the request's jobs have ended, with those that they start; at once if there are none. */
    public void whenEnded(Runnable action) {
        if (current == null) {
            action.run();
        } else {
            current.whenEnded.add(action);
        }
    }

    /** From now on an exception in one of the request's jobs ends only that job, unless the handler rethrows it. */
    public void whenFailed(Consumer<RuntimeException> handler) {
        if (current != null) {
            current.whenFailed = handler;
        }
    }

    private boolean step(Job job) {
        budget.spend(WorkBudget.FACT_BYTES);
        return job.step();
    }

    public interface Job {
        /** Does a small part, and returns whether more is left. */
        boolean step();
    }

    private static final class Group {
        final List<Runnable> whenEnded = new ArrayList<>();
        Consumer<RuntimeException> whenFailed = failure -> {
            throw failure;
        };
        int running;

        void end() {
            for (Runnable action : whenEnded) {
                try {
                    action.run();
                } catch (RuntimeException failure) {
                    whenFailed.accept(failure);
                }
            }
        }
    }

    private final class RunningJob implements ScheduledTask {
        private final String host;
        private final Job job;
        private final Group group;

        RunningJob(String host, Job job, Group group) {
            this.host = host;
            this.job = job;
            this.group = group;
        }

        @Override
        public String host() {
            return host;
        }

        @Override
        public boolean takeTurn() {
            current = group;
            boolean hasMore;
            try {
                do {
                    hasMore = step(job);
                } while (hasMore && !budget.isTurnOver());
            } catch (RuntimeException failure) {
                group.whenFailed.accept(failure);
                hasMore = false;
            }
            current = null;
            if (!hasMore && --group.running == 0) {
                group.end();
            }
            return hasMore;
        }
    }
}

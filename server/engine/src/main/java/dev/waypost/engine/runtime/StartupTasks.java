package dev.waypost.engine.runtime;

import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The walks that a new engine makes over the state that it has taken over, such as waking every queue. They get one
 * turn in each round, ahead of the requests, so the first answer does not wait for the size of the state. Requests are
 * handled in between, and must be answered correctly whether or not a walk has reached their subject.
 *
 * <p>Tasks run in the order in which they were added. Those that a task adds run before that task goes on.
 */
public final class StartupTasks {
    private final WorkBudget budget;
    private final DeadlineQueue<StartupTasks> nextTurn;
    private final ArrayDeque<JobScheduler.Job> tasks = new ArrayDeque<>();
    private final ArrayDeque<JobScheduler.Job> added = new ArrayDeque<>();

    public StartupTasks(EngineClock clock, WorkBudget budget) {
        this.budget = budget;
        this.nextTurn = clock.deadlines(StartupTasks::takeTurn);
    }

    /** Runs the action for each item, a step at a time. The items are asked for when the walk begins. */
    public <T> void forEach(Supplier<Iterator<T>> items, Consumer<T> action) {
        run(() -> {
            Iterator<T> remaining = items.get();
            repeat(() -> {
                boolean hasNext = remaining.hasNext();
                if (hasNext) {
                    action.accept(remaining.next());
                }
                return hasNext;
            });
        });
    }

    public void run(Runnable action) {
        repeat(() -> {
            action.run();
            return false;
        });
    }

    /** Takes steps until the job has ended. */
    public void repeat(JobScheduler.Job job) {
        added.addLast(job);
        nextTurn.makeDue(this);
    }

    private void takeTurn() {
        do {
            while (!added.isEmpty()) {
                tasks.addFirst(added.removeLast());
            }
            if (tasks.isEmpty()) {
                return;
            }
            budget.spend(WorkBudget.FACT_BYTES);
            if (!tasks.getFirst().step()) {
                tasks.removeFirst();
            }
        } while (!budget.isTurnOver());
        nextTurn.makeDue(this);
    }
}

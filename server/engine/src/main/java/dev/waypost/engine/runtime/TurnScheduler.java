package dev.waypost.engine.runtime;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides which task runs next. Virtual hosts take turns, so many busy tasks in one host get no more time than one in
 * another. Within a host, tasks that were idle alternate with those that are busy, so a client that asks little does
 * not wait behind all the others.
 */
public final class TurnScheduler {
    private final WorkBudget budget;
    /** The hosts that have work. */
    private final Map<String, HostTasks> byHost = new HashMap<>();

    private final ArrayDeque<HostTasks> rotation = new ArrayDeque<>();
    /** A task whose last turn took longer than a whole round may. */
    private @Nullable ScheduledTask overran;

    TurnScheduler(WorkBudget budget) {
        this.budget = budget;
    }

    /** For a task that was idle, and so is not scheduled. */
    public void wake(ScheduledTask task) {
        tasksOf(task.host()).woken.addLast(task);
    }

    /** For a task that has just had a turn, and has more to do. */
    public void requeue(ScheduledTask task) {
        tasksOf(task.host()).busy.addLast(task);
    }

    public boolean hasWork() {
        return !rotation.isEmpty() || overran != null;
    }

    /**
     * Gives out at least one turn, and more until the round is over. A task that overran the last round skips this one
     * if others have work, so that their outputs leave without waiting for a second long turn.
     */
    public void runTurns(Runnable afterEachTurn) {
        ScheduledTask skipping = overran;
        overran = null;
        if (skipping != null && rotation.isEmpty()) {
            requeue(skipping);
            skipping = null;
        }
        for (boolean more = true; more && !rotation.isEmpty(); more = overran == null && !budget.isRoundOver()) {
            runNextTurn();
            afterEachTurn.run();
        }
        if (skipping != null) {
            requeue(skipping);
        }
    }

    private void runNextTurn() {
        HostTasks tasks = rotation.removeFirst();
        ScheduledTask task = tasks.removeNext();
        budget.beginTurn();
        boolean hasMore = task.takeTurn();
        if (hasMore && budget.hasTurnOverrun()) {
            overran = task;
        } else if (hasMore) {
            requeue(task);
        }
        if (tasks.woken.isEmpty() && tasks.busy.isEmpty()) {
            byHost.remove(tasks.host);
        } else {
            rotation.addLast(tasks);
        }
    }

    private HostTasks tasksOf(String host) {
        HostTasks tasks = byHost.get(host);
        if (tasks == null) {
            tasks = new HostTasks(host);
            byHost.put(host, tasks);
            rotation.addLast(tasks);
        }
        return tasks;
    }

    private static final class HostTasks {
        final String host;
        final ArrayDeque<ScheduledTask> woken = new ArrayDeque<>(1);
        final ArrayDeque<ScheduledTask> busy = new ArrayDeque<>(1);
        private boolean busyGoesNext;

        HostTasks(String host) {
            this.host = host;
        }

        ScheduledTask removeNext() {
            boolean takesBusy = woken.isEmpty() || (busyGoesNext && !busy.isEmpty());
            busyGoesNext = !takesBusy;
            return (takesBusy ? busy : woken).removeFirst();
        }
    }
}

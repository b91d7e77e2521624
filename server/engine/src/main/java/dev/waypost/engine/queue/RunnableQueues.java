package dev.waypost.engine.queue;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The queues that may have work to do, because a message has arrived, a consumer has room, or a timer has fired. */
public final class RunnableQueues {
    private final ArrayDeque<Queue> woken = new ArrayDeque<>();
    private final Map<String, ArrayDeque<Queue>> deferredByHost = new HashMap<>();
    private final List<String> newlyBusyHosts = new ArrayList<>();
    private boolean wantsRound;

    /** Schedules the queue to run before the next request. */
    public void wake(Queue queue) {
        if (!queue.woken) {
            queue.woken = true;
            woken.addLast(queue);
        }
    }

    /** Schedules the queue for its virtual host's next turn, and makes sure that another round follows. */
    public void defer(Queue queue) {
        wantsRound = true;
        if (!queue.deferred) {
            queue.deferred = true;
            deferredByHost.computeIfAbsent(queue.host(), this::addBusyHost).addLast(queue);
        }
    }

    public boolean hasWork() {
        return !woken.isEmpty() || wantsRound;
    }

    public int wokenCount() {
        return woken.size();
    }

    /**
     * Call as a round begins. Reports each host that has gained deferred queues since {@link #nextDeferred}
     * last returned null for it.
     */
    public void beginRound(Consumer<String> busyHost) {
        wantsRound = false;
        newlyBusyHosts.forEach(busyHost);
        newlyBusyHosts.clear();
    }

    /** The next deferred queue of a host that {@link #beginRound} has reported, or null. */
    public @Nullable Queue nextDeferred(String host) {
        Queue queue = requireNonNull(deferredByHost.get(host)).pollFirst();
        if (queue == null) {
            deferredByHost.remove(host);
        } else {
            queue.deferred = false;
        }
        return queue;
    }

    public @Nullable Queue next() {
        Queue queue = woken.pollFirst();
        if (queue != null) {
            queue.woken = false;
        }
        return queue;
    }

    private ArrayDeque<Queue> addBusyHost(String host) {
        newlyBusyHosts.add(host);
        return new ArrayDeque<>();
    }
}

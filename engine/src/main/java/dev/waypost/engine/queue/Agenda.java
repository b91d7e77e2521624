package dev.waypost.engine.queue;

import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The queues in which something may be able to move: a message has arrived, a consumer has room, or a time has come. */
public final class Agenda {
    private final ArrayDeque<Queue> touched = new ArrayDeque<>();
    private final ArrayDeque<Queue> deferred = new ArrayDeque<>();

    /** Has the queue looked at before the next request. */
    public void touch(Queue queue) {
        if (!queue.touched) {
            queue.touched = true;
            touched.addLast(queue);
        }
    }

    /** Has the queue looked at in the next round, after others have had their turn. */
    public void defer(Queue queue) {
        if (!queue.deferred) {
            queue.deferred = true;
            deferred.addLast(queue);
        }
    }

    public boolean hasWork() {
        return !touched.isEmpty() || !deferred.isEmpty();
    }

    public void resumeDeferred() {
        for (Queue queue = deferred.pollFirst(); queue != null; queue = deferred.pollFirst()) {
            queue.deferred = false;
            touch(queue);
        }
    }

    public @Nullable Queue next() {
        Queue queue = touched.pollFirst();
        if (queue != null) {
            queue.touched = false;
        }
        return queue;
    }
}

package dev.waypost.engine.feature.order;

import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.queue.PriorityLevel;
import dev.waypost.engine.queue.Queue;
import java.util.Set;
import org.agrona.collections.LongHashSet;
import org.jspecify.annotations.Nullable;

/** Tells which of a queue's messages so far are still in it after a purge, a deletion or a restart. */
final class PurgeSurvivors {
    private final @Nullable PriorityLevel keyedLevel;
    private final long endOffset;
    private final LongHashSet offsets = new LongHashSet();
    private final LongHashSet addresses = new LongHashSet();

    /** The queue is null if it is deleted. */
    PurgeSurvivors(@Nullable Queue queue) {
        // Keyed messages are all in the lowest priority level.
        keyedLevel = queue == null || queue.levels().isEmpty()
                ? null
                : queue.levels().get(queue.levels().size() - 1);
        endOffset = keyedLevel == null ? Long.MAX_VALUE : keyedLevel.tail();
        if (queue != null) {
            queue.unacked().forEach(this::add);
            queue.deadLettering().keySet().forEach(this::add);
        }
    }

    /** False for a message that has entered the queue since this object was made. */
    boolean isRemoved(long offset) {
        return offset < endOffset && !offsets.contains(offset) && (keyedLevel == null || !keyedLevel.isQueued(offset));
    }

    /** The addresses of the keyed messages that are unacked or being dead-lettered. */
    Set<Long> addresses() {
        return addresses;
    }

    private void add(QueuedMessage queued) {
        if (queued.entry().isKeyed()) {
            offsets.add(queued.offset());
            addresses.add(queued.entry().address());
        }
    }
}

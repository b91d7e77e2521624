package dev.waypost.engine.order;

import dev.waypost.engine.queue.Lane;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import org.agrona.collections.LongHashSet;
import org.jspecify.annotations.Nullable;

/** Tells which of a queue's messages so far are still in it after a purge, a deletion or a restart. */
final class Survivors {
    private final @Nullable Lane keyed;
    private final long endOffset;
    private final LongHashSet offsets = new LongHashSet();
    private final LongHashSet addresses = new LongHashSet();

    /** The queue is null if it is deleted. */
    Survivors(@Nullable Queue queue) {
        // Keyed messages are all in the lowest priority level.
        keyed = queue == null || queue.lanes().isEmpty()
                ? null
                : queue.lanes().get(queue.lanes().size() - 1);
        endOffset = keyed == null ? Long.MAX_VALUE : keyed.tail();
        if (queue != null) {
            queue.out().forEach(this::add);
            queue.dying().keySet().forEach(this::add);
        }
    }

    /** False for a message that has entered the queue since this object was made. */
    boolean isGone(long offset) {
        return offset < endOffset && !offsets.contains(offset) && (keyed == null || !keyed.isQueued(offset));
    }

    /** Whether a message with this address is unacked or being dead-lettered. */
    boolean hasAddress(long address) {
        return addresses.contains(address);
    }

    private void add(Place place) {
        if (place.entry().isKeyed()) {
            offsets.add(place.offset());
            addresses.add(place.entry().address());
        }
    }
}

package dev.waypost.engine.order;

import dev.waypost.engine.list.PagedLists;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import java.util.Comparator;
import java.util.PriorityQueue;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the oldest of a queue's messages that wait for their order keys, which {@code drop-head} has to drop. It
 * takes no memory for a queue that never overflows.
 */
final class OldestBlocked {
    private static final long UNKNOWN = -1;

    private final PagedLists<Place> blocked;
    private final Long2ObjectHashMap<Ranking> rankings = new Long2ObjectHashMap<>();

    OldestBlocked(PagedLists<Place> blocked) {
        this.blocked = blocked;
    }

    /** Only for a queue that has a blocked message. Null while a key's list is being read from disk. */
    @Nullable
    Place find(Queue queue) {
        Ranking ranking = rankings.get(queue.id());
        Place oldest = ranking == null ? null : oldestIn(ranking, queue);
        if (ranking != null && !ranking.fronts().isEmpty()) {
            return oldest;
        }
        ranking = new Ranking(queue.cursor(0), new PriorityQueue<>(Comparator.comparingLong(Front::offset)));
        for (long key : blocked.keys(queue.id())) {
            ranking.fronts().add(new Front(UNKNOWN, key));
        }
        rankings.put(queue.id(), ranking);
        return oldestIn(ranking, queue);
    }

    void forget(Queue queue) {
        rankings.remove(queue.id());
    }

    private @Nullable Place oldestIn(Ranking ranking, Queue queue) {
        for (PriorityQueue<Front> fronts = ranking.fronts(); !fronts.isEmpty(); ) {
            Front front = fronts.element();
            Place first = blocked.peek(queue.id(), front.key());
            if (first == null) {
                if (blocked.exists(queue.id(), front.key())) {
                    return null;
                }
                fronts.remove();
            } else if (!queue.isParked(first)) {
                blocked.advance(queue.id(), front.key(), 1);
            } else if (first.offset() == front.offset()) {
                return first;
            } else {
                fronts.remove();
                if (first.offset() < ranking.endOffset()) {
                    fronts.add(new Front(first.offset(), front.key()));
                }
            }
        }
        return null;
    }

    /** The lists that had messages below an offset, oldest first. Messages parked later are all younger. */
    private record Ranking(long endOffset, PriorityQueue<Front> fronts) {}

    /** A key's list has no message below this offset. */
    private record Front(long offset, long key) {}
}

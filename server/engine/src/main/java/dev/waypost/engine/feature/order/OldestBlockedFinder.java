package dev.waypost.engine.feature.order;

import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.storage.PagedLists;
import java.util.Comparator;
import java.util.PriorityQueue;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the oldest of a queue's messages that wait for their order keys, which {@code drop-head} has to drop. It
 * takes no memory for a queue that never overflows.
 */
final class OldestBlockedFinder {
    private static final long UNKNOWN = -1;

    private final PagedLists<QueuedMessage> blocked;
    private final Long2ObjectHashMap<Ranking> rankings = new Long2ObjectHashMap<>();

    OldestBlockedFinder(PagedLists<QueuedMessage> blocked) {
        this.blocked = blocked;
    }

    /** Only for a queue that has a blocked message. Null while a key's list is being read from disk. */
    @Nullable
    QueuedMessage find(Queue queue) {
        Ranking ranking = rankings.get(queue.id());
        QueuedMessage oldest = ranking == null ? null : oldestIn(ranking, queue);
        if (ranking != null && !ranking.heads().isEmpty()) {
            return oldest;
        }
        ranking = new Ranking(queue.cursor(0), new PriorityQueue<>(Comparator.comparingLong(ListHead::offset)));
        for (long key : blocked.keys(queue.id())) {
            ranking.heads().add(new ListHead(UNKNOWN, key));
        }
        rankings.put(queue.id(), ranking);
        return oldestIn(ranking, queue);
    }

    void clear(Queue queue) {
        rankings.remove(queue.id());
    }

    private @Nullable QueuedMessage oldestIn(Ranking ranking, Queue queue) {
        for (PriorityQueue<ListHead> heads = ranking.heads(); !heads.isEmpty(); ) {
            ListHead head = heads.element();
            QueuedMessage first = blocked.peek(queue.id(), head.key());
            if (first == null) {
                if (blocked.exists(queue.id(), head.key())) {
                    return null;
                }
                heads.remove();
            } else if (!queue.isParked(first)) {
                blocked.advance(queue.id(), head.key(), 1);
            } else if (first.offset() == head.offset()) {
                return first;
            } else {
                heads.remove();
                if (first.offset() < ranking.endOffset()) {
                    heads.add(new ListHead(first.offset(), head.key()));
                }
            }
        }
        return null;
    }

    /** The lists that had messages below an offset, oldest first. Messages parked later are all younger. */
    private record Ranking(long endOffset, PriorityQueue<ListHead> heads) {}

    /** A key's list has no message below this offset. */
    private record ListHead(long offset, long key) {}
}

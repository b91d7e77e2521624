package dev.waypost.engine.route;

import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.dedup.Deduplication;
import dev.waypost.engine.limit.Expiry;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueSettings;
import dev.waypost.engine.queue.Queues;
import dev.waypost.store.index.Entry;

/** Puts a stored message in line. */
public final class Enqueuer {
    private final Queues queues;
    private final Expiry expiry;
    private final Deduplication deduplication;
    private final Schedule schedule;

    public Enqueuer(Queues queues, Expiry expiry, Deduplication deduplication, Schedule schedule) {
        this.queues = queues;
        this.expiry = expiry;
        this.deduplication = deduplication;
        this.schedule = schedule;
    }

    /** Leaves out a repeat. The message's time to live starts now, and the smaller of its own and the queue's counts. */
    public void enter(Queue queue, Arrival arrival) {
        if (queue.isDeleted() || deduplication.isRepeat(queue, arrival.id())) {
            return;
        }
        QueueSettings settings = queue.settings();
        long ttl = Math.min(arrival.ttlMillis(), settings.messageTtlMillis());
        Entry entry = arrival.entry().expiringAt(ttl == QueueSettings.NONE ? Entry.NEVER : schedule.nowMillis() + ttl);
        // All of a key's messages have to be in one lane to stay in order.
        int priority = entry.isKeyed() ? 0 : Math.min(arrival.priority(), settings.maxPriority());
        deduplication.remember(queue, arrival.id());
        expiry.entering(queue, priority, entry);
        queues.enqueue(queue, priority, entry);
    }
}

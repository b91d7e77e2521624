package dev.waypost.engine.route;

import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueSettings;
import dev.waypost.engine.queue.Queues;
import dev.waypost.store.index.Entry;

/**
 * A stored message that is about to enter queues.
 *
 * @param ttlMillis the message's own time to live, or {@link QueueSettings#NONE}
 */
public record Arrival(Entry entry, int priority, long ttlMillis) {
    /** The message's time to live starts now. The smaller of its own and the queue's counts. */
    public void enter(Queue queue, Queues queues, long nowMillis) {
        QueueSettings settings = queue.settings();
        long ttl = Math.min(ttlMillis, settings.messageTtlMillis());
        long expiresAtMillis = ttl == QueueSettings.NONE ? Entry.NEVER : nowMillis + ttl;
        queues.enqueue(queue, Math.min(priority, settings.maxPriority()), entry.expiringAt(expiresAtMillis));
    }
}

package dev.waypost.engine.storage;

import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.store.index.ElementLayout;
import dev.waypost.store.index.IndexEntry;

/** When a message's delay, retry wait or TTL ends. A delayed message is in no queue, and has queue id -1. */
public record MessageTimer(long dueAtMillis, long queueId, QueuedMessage queued) {
    public static final ElementLayout<MessageTimer> LAYOUT = new ElementLayout<>(
            2 * Long.BYTES + QueuedMessage.LAYOUT.sizeBytes(),
            (timer, out) -> QueuedMessage.LAYOUT.write(
                    timer.queued, out.putLong(timer.dueAtMillis).putLong(timer.queueId)),
            in -> new MessageTimer(in.getLong(), in.getLong(), QueuedMessage.LAYOUT.read(in)));

    public IndexEntry entry() {
        return queued.entry();
    }
}

package dev.waypost.engine.feature.limit;

import static dev.waypost.engine.queue.TtlRaises.expiryOf;

import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.queue.Queue;
import dev.waypost.store.index.IndexEntry;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Works out when a message expires. Its index entry has the expiry time from when it was enqueued, but the queue's
 * TTL may have been raised or removed since. The entry does not say whether that time came from the queue or from
 * the message's own {@code expiration}, so in that case the message is read from disk.
 */
final class ExpiryTimes {
    /** The message is being read from disk, and its queue will be woken. Earlier than any real time. */
    static final long UNKNOWN = -1;

    private final EngineContext context;
    private final long startAddress;

    /** Caches each head's own expiry, which every turn needs. By queue, then by priority (complemented if requeued). */
    private final Map<Queue, Map<Integer, OwnExpiry>> ofHeads = new HashMap<>();

    ExpiryTimes(EngineContext context, long startAddress) {
        this.context = context;
        this.startAddress = startAddress;
        context.queues.onDeletion(ofHeads::remove);
        context.queues.onTtlRaise(queue -> context.queues.recordTtlRaise(queue, context.clock.nowMillis()));
    }

    /** The latest time at which the message can expire. Reads nothing from disk. */
    long upperBound(Queue queue, IndexEntry entry) {
        // Before this engine started, a policy may have changed without a record of the raise.
        if (queue.ttlRaises().isEmpty() && entry.address() >= startAddress) {
            return entry.expiresAtMillis();
        }
        long ttlMillis =
                Math.max(queue.settings().messageTtlMillis(), queue.ttlRaises().ttlMillisFor(entry.enteredAtMillis()));
        return Math.max(entry.expiresAtMillis(), expiryOf(entry.enteredAtMillis(), ttlMillis));
    }

    /** For the head of a ready index, or the first requeued message. A time in the future may prove too early. */
    long ofHead(Queue queue, QueuedMessage head) {
        IndexEntry entry = head.entry();
        if (entry.expiresAtMillis() > context.clock.nowMillis()) {
            return entry.expiresAtMillis();
        }
        if (!dependsOnMessage(queue, entry)) {
            return upperBound(queue, entry);
        }
        Map<Integer, OwnExpiry> known = ofHeads.computeIfAbsent(queue, unused -> new HashMap<>());
        int slot = queue.isInReadyIndex(head) ? head.priority() : ~head.priority();
        OwnExpiry own = known.get(slot);
        if (own == null || own.offset() != head.offset()) {
            long millis = readOwnExpiry(
                    queue,
                    entry,
                    () -> Stream.concat(Stream.of(entry), queue.upcoming(head.priority()))
                            .distinct());
            if (millis == UNKNOWN) {
                return UNKNOWN;
            }
            own = new OwnExpiry(head.offset(), millis);
            known.put(slot, own);
        }
        return combined(queue, entry, own.millis());
    }

    /**
     * For a message whose timer has fired.
     *
     * @param upcoming this entry and the next ones that will be needed, to read ahead
     */
    long of(Queue queue, IndexEntry entry, Supplier<Stream<IndexEntry>> upcoming) {
        if (!dependsOnMessage(queue, entry)) {
            return upperBound(queue, entry);
        }
        long ownMillis = readOwnExpiry(queue, entry, upcoming);
        return ownMillis == UNKNOWN ? UNKNOWN : combined(queue, entry, ownMillis);
    }

    private boolean dependsOnMessage(Queue queue, IndexEntry entry) {
        long latest = upperBound(queue, entry);
        return latest > entry.expiresAtMillis() && latest >= context.clock.nowMillis();
    }

    private long combined(Queue queue, IndexEntry entry, long ownMillis) {
        long millis = Math.max(entry.expiresAtMillis(), Math.min(ownMillis, upperBound(queue, entry)));
        if (millis > entry.expiresAtMillis()
                && queue.ttlRaises().ttlMillisFor(entry.enteredAtMillis())
                        < queue.settings().messageTtlMillis()) {
            context.queues.recordTtlRaise(queue, Math.max(context.clock.nowMillis(), entry.enteredAtMillis()));
        }
        return millis;
    }

    private long readOwnExpiry(Queue queue, IndexEntry entry, Supplier<Stream<IndexEntry>> upcoming) {
        Message message = context.messageStore.read(queue, entry, upcoming);
        if (message == null) {
            return context.messageStore.unreadable(queue, entry) == null ? UNKNOWN : IndexEntry.NEVER;
        }
        String expiration = message.properties().text(MessageProperty.EXPIRATION);
        long millis = expiration == null ? IndexEntry.NEVER : entry.enteredAtMillis() + Long.parseLong(expiration);
        // A message that the broker moves to a system queue keeps its expiration property, which does not count there.
        return queue.isSystemQueue() && millis != entry.expiresAtMillis() ? IndexEntry.NEVER : millis;
    }

    private record OwnExpiry(long offset, long millis) {}
}

package dev.waypost.bus.internal.store.outbox;

import dev.waypost.bus.internal.input.Digest;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import java.security.SecureRandom;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A message in the outbox.
 *
 * @param keyHash identifies the row's sequence, if it must wait for earlier rows
 */
public record OutboxRow(
        long id, Envelope envelope, @Nullable Long keyHash, int attempts) {
    /** Counting up from a random start needs no round trip, and an id need only be unique among the waiting rows. */
    private static final AtomicLong IDS = new AtomicLong(new SecureRandom().nextLong() >>> 2);

    public static OutboxRow of(Envelope envelope) {
        return new OutboxRow(IDS.incrementAndGet(), envelope, sequenceKey(envelope), 0);
    }

    /**
     * A keyed message joins its key's sequence. A delayed message gets its place in the key's order only when it is
     * due, so in the outbox it shares a sequence with the cancellations of its id.
     */
    private static @Nullable Long sequenceKey(Envelope envelope) {
        if (envelope.has(Headers.DELIVER_AT) || envelope.has(Headers.CANCELS)) {
            return Digest.number("id", envelope.headers().getOrDefault(Headers.SCOPE, ""), envelope.id());
        }
        String key = envelope.header(Headers.ORDER_KEY);
        return key == null ? null : Digest.number("key", key);
    }

    boolean cancels() {
        return envelope.has(Headers.CANCELS);
    }

    boolean isDelayed() {
        return envelope.has(Headers.DELIVER_AT);
    }

    /** Roughly the row's size in memory. */
    public long sizeBytes() {
        return envelope.sizeBytes();
    }

    static List<Long> ids(Collection<OutboxRow> rows) {
        return rows.stream().map(OutboxRow::id).toList();
    }
}

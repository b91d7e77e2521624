package dev.waypost.engine.queue;

import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.IndexEntry;
import java.util.ArrayList;
import java.util.List;

/**
 * The times at which a queue's TTL was raised or removed. A message keeps the longest TTL that the queue has had since
 * the message was enqueued, so lowering the TTL again does not affect it.
 *
 * @param oldestFirst each with a shorter TTL than the one before
 */
public record TtlRaises(List<Raise> oldestFirst) {
    static final TtlRaises NONE = new TtlRaises(List.of());

    private static final int MAX_RAISES = 8;

    public static TtlRaises read(Decoder in) {
        return new TtlRaises(in.list(raise -> new Raise(raise.number(), raise.number())));
    }

    public void writeTo(Encoder out) {
        out.list(oldestFirst, (raise, list) -> list.number(raise.atMillis()).number(raise.ttlMillis()));
    }

    public boolean isEmpty() {
        return oldestFirst.isEmpty();
    }

    /** Beyond the limit the latest two raises become one, which errs on the side of keeping messages. */
    TtlRaises with(long atMillis, long ttlMillis) {
        List<Raise> kept = new ArrayList<>(oldestFirst);
        kept.removeIf(raise -> raise.ttlMillis() <= ttlMillis);
        long latest = oldestFirst.stream().mapToLong(Raise::atMillis).reduce(atMillis, Math::max);
        kept.add(new Raise(
                latest,
                kept.size() < MAX_RAISES
                        ? ttlMillis
                        : kept.remove(MAX_RAISES - 1).ttlMillis()));
        return new TtlRaises(List.copyOf(kept));
    }

    /** The longest TTL that a raise has given to a message enqueued at this time; 0 if none has. */
    public long ttlMillisFor(long enteredAtMillis) {
        for (Raise raise : oldestFirst) {
            if (enteredAtMillis <= raise.atMillis()) {
                return raise.ttlMillis();
            }
        }
        return 0;
    }

    /** No raise keeps a message beyond this. */
    long latestExpiryMillis() {
        long latest = 0;
        for (Raise raise : oldestFirst) {
            latest = Math.max(latest, expiryOf(raise.atMillis(), raise.ttlMillis()));
        }
        return latest;
    }

    public static long expiryOf(long enteredAtMillis, long ttlMillis) {
        return ttlMillis == QueueSettings.NONE ? IndexEntry.NEVER : enteredAtMillis + ttlMillis;
    }

    /** The messages enqueued up to that time live at least this long. */
    public record Raise(long atMillis, long ttlMillis) {}
}

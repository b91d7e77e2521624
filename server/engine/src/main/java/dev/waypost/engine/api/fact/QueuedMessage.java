package dev.waypost.engine.api.fact;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.ElementLayout;
import dev.waypost.store.index.IndexEntry;
import java.nio.ByteBuffer;

/**
 * One message in one queue: its priority level, its offset in that level, its index entry, and its delivery history in
 * this queue.
 *
 * @param flags a set of the bits below
 */
public record QueuedMessage(int priority, long offset, IndexEntry entry, int failures, int flags) {
    public static final ElementLayout<QueuedMessage> LAYOUT = new ElementLayout<>(
            14 + IndexEntry.LAYOUT.sizeBytes(), QueuedMessage::writeFixed, QueuedMessage::readFixed);

    private static final int DELIVERED = 1;
    private static final int LOST_LAST_TIME = 2;
    private static final int HAS_EXPIRY_TIMER = 4;
    private static final int ABANDONED_UNCOUNTED = 8;

    /** A message that is still in the ready index. */
    public QueuedMessage(int priority, long offset, IndexEntry entry) {
        this(priority, offset, entry, 0, 0);
    }

    public static QueuedMessage read(Decoder in) {
        return new QueuedMessage(
                in.smallNumber(), in.number(), IndexEntry.read(in), in.smallNumber(), in.smallNumber());
    }

    public void writeTo(Encoder out) {
        entry.writeTo(out.number(priority).number(offset));
        out.number(failures).number(flags);
    }

    public boolean wasDelivered() {
        return (flags & DELIVERED) != 0;
    }

    /** Whether its latest failure was that its consumer went away, by a lost connection or a close. */
    public boolean wasLost() {
        return (flags & LOST_LAST_TIME) != 0;
    }

    /** Whether a client has once closed its channel on this message without that being counted as a failure. */
    public boolean wasAbandoned() {
        return (flags & ABANDONED_UNCOUNTED) != 0;
    }

    public boolean hasExpiryTimer() {
        return (flags & HAS_EXPIRY_TIMER) != 0;
    }

    /** The same message with its failures, on the shard that its queue has moved to. */
    public QueuedMessage at(long newOffset, IndexEntry newEntry) {
        return new QueuedMessage(priority, newOffset, newEntry, failures, flags & ~HAS_EXPIRY_TIMER);
    }

    public QueuedMessage delivered() {
        return new QueuedMessage(priority, offset, entry, failures, flags | DELIVERED);
    }

    public QueuedMessage failed(boolean lost) {
        int count = failures == Integer.MAX_VALUE ? failures : failures + 1;
        return new QueuedMessage(
                priority, offset, entry, count, lost ? flags | LOST_LAST_TIME : flags & ~LOST_LAST_TIME);
    }

    public QueuedMessage abandoned() {
        return new QueuedMessage(priority, offset, entry, failures, flags | ABANDONED_UNCOUNTED);
    }

    /** Counts the earlier close that {@link #wasAbandoned} remembers as a failure after all. */
    public QueuedMessage withAbandonmentCounted() {
        return new QueuedMessage(priority, offset, entry, failures, flags & ~ABANDONED_UNCOUNTED).failed(true);
    }

    public QueuedMessage withExpiryTimer() {
        return new QueuedMessage(priority, offset, entry, failures, flags | HAS_EXPIRY_TIMER);
    }

    public QueuedMessage withoutExpiryTimer() {
        return new QueuedMessage(priority, offset, entry, failures, flags & ~HAS_EXPIRY_TIMER);
    }

    private void writeFixed(ByteBuffer out) {
        IndexEntry.LAYOUT.write(entry, out.put((byte) priority).putLong(offset));
        out.putInt(failures).put((byte) flags);
    }

    private static QueuedMessage readFixed(ByteBuffer in) {
        return new QueuedMessage(
                Byte.toUnsignedInt(in.get()), in.getLong(), IndexEntry.LAYOUT.read(in), in.getInt(), in.get());
    }
}

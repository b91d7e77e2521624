package dev.waypost.engine.queue;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.Entry;
import dev.waypost.store.index.Layout;
import java.nio.ByteBuffer;

/**
 * One message in one queue: its priority level, its offset in that level, its index entry, and its delivery history in
 * this queue.
 *
 * @param flags a set of the bits below
 */
public record Place(int priority, long offset, Entry entry, int failures, int marks) {
    public static final Layout<Place> LAYOUT =
            Layout.of(14 + Entry.LAYOUT.sizeBytes(), Place::writeFixed, Place::readFixed);

    private static final int DELIVERED = 1;
    private static final int LOST_LAST_TIME = 2;
    private static final int HAS_EXPIRY_TIMER = 4;
    private static final int ABANDONED_UNCOUNTED = 8;

    /** A message that is still in the ready index. */
    public Place(int priority, long offset, Entry entry) {
        this(priority, offset, entry, 0, 0);
    }

    public static Place read(Decoder in) {
        return new Place(in.smallNumber(), in.number(), Entry.read(in), in.smallNumber(), in.smallNumber());
    }

    public void writeTo(Encoder out) {
        entry.writeTo(out.number(priority).number(offset));
        out.number(failures).number(marks);
    }

    public boolean wasDelivered() {
        return (marks & DELIVERED) != 0;
    }

    /** Whether its latest failure was that its consumer went away, by a lost connection or a close. */
    public boolean wasLost() {
        return (marks & LOST_LAST_TIME) != 0;
    }

    /** Whether a client has once closed its channel on this message without that being counted as a failure. */
    public boolean wasAbandoned() {
        return (marks & ABANDONED_UNCOUNTED) != 0;
    }

    public boolean hasExpiryTimer() {
        return (marks & HAS_EXPIRY_TIMER) != 0;
    }

    public Place delivered() {
        return new Place(priority, offset, entry, failures, marks | DELIVERED);
    }

    public Place failed(boolean lost) {
        int count = failures == Integer.MAX_VALUE ? failures : failures + 1;
        return new Place(priority, offset, entry, count, lost ? marks | LOST_LAST_TIME : marks & ~LOST_LAST_TIME);
    }

    public Place abandoned() {
        return new Place(priority, offset, entry, failures, marks | ABANDONED_UNCOUNTED);
    }

    /** Counts the earlier close that {@link #wasAbandoned} remembers as a failure after all. */
    public Place withAbandonmentCounted() {
        return new Place(priority, offset, entry, failures, marks & ~ABANDONED_UNCOUNTED).failed(true);
    }

    public Place withExpiryTimer() {
        return new Place(priority, offset, entry, failures, marks | HAS_EXPIRY_TIMER);
    }

    public Place withoutExpiryTimer() {
        return new Place(priority, offset, entry, failures, marks & ~HAS_EXPIRY_TIMER);
    }

    private void writeFixed(ByteBuffer out) {
        Entry.LAYOUT.write(entry, out.put((byte) priority).putLong(offset));
        out.putInt(failures).put((byte) marks);
    }

    private static Place readFixed(ByteBuffer in) {
        return new Place(Byte.toUnsignedInt(in.get()), in.getLong(), Entry.LAYOUT.read(in), in.getInt(), in.get());
    }
}

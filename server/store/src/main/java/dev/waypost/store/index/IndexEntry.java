package dev.waypost.store.index;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.segment.Extent;
import java.nio.ByteBuffer;

/**
 * What a queue's index holds for one message: all that the queue needs without reading the message.
 *
 * @param split the message's blob refers to further blobs, which hold its body
 * @param deadLetter it was dead-lettered from another queue
 * @param enteredAtMillis when it entered the queue, or began its delay
 * @param orderKey a hash of the message's order key, or {@link #NO_KEY}
 */
public record IndexEntry(
        long address,
        int sizeBytes,
        int bodyBytes,
        boolean split,
        boolean deadLetter,
        long enteredAtMillis,
        long expiresAtMillis,
        long orderKey) {
    public static final long NEVER = Long.MAX_VALUE;
    public static final long NO_KEY = 0;
    public static final ElementLayout<IndexEntry> LAYOUT =
            new ElementLayout<>(40, IndexEntry::writeFixed, IndexEntry::readFixed);

    private static final int TOP_BIT = Integer.MIN_VALUE;

    /** For a message that is stored, but is in no queue yet. */
    public IndexEntry(Extent blob, int bodyBytes, boolean split, long orderKey) {
        this(blob.address(), blob.sizeBytes(), bodyBytes, split, false, 0, NEVER, orderKey);
    }

    public static IndexEntry read(Decoder in) {
        return new IndexEntry(
                in.number(),
                in.smallNumber(),
                in.smallNumber(),
                in.flag(),
                in.flag(),
                in.number(),
                in.flag() ? in.number() : NEVER,
                in.flag() ? in.hash() : NO_KEY);
    }

    /** Reads only the address, and skips the other fields. */
    public static long readAddress(Decoder in) {
        long address = in.number();
        boolean expires = in.skipNumbers(5).flag();
        if (in.skipNumbers(expires ? 1 : 0).flag()) {
            in.hash();
        }
        return address;
    }

    public void writeTo(Encoder out) {
        out.number(address).number(sizeBytes).number(bodyBytes).flag(split).flag(deadLetter);
        out.number(enteredAtMillis).flag(expires());
        if (expires()) {
            out.number(expiresAtMillis);
        }
        out.flag(isKeyed());
        if (isKeyed()) {
            out.hash(orderKey);
        }
    }

    public boolean expires() {
        return expiresAtMillis != NEVER;
    }

    public boolean isKeyed() {
        return orderKey != NO_KEY;
    }

    public IndexEntry withTimes(long atMillis, long untilMillis) {
        return new IndexEntry(address, sizeBytes, bodyBytes, split, deadLetter, atMillis, untilMillis, orderKey);
    }

    public IndexEntry asDeadLetter() {
        return new IndexEntry(address, sizeBytes, bodyBytes, split, true, enteredAtMillis, expiresAtMillis, orderKey);
    }

    public Extent extent() {
        return new Extent(address, sizeBytes);
    }

    private void writeFixed(ByteBuffer out) {
        out.putLong(address)
                .putInt(sizeBytes | (split ? TOP_BIT : 0))
                .putInt(bodyBytes | (deadLetter ? TOP_BIT : 0))
                .putLong(enteredAtMillis)
                .putLong(expiresAtMillis)
                .putLong(orderKey);
    }

    private static IndexEntry readFixed(ByteBuffer in) {
        long address = in.getLong();
        int size = in.getInt();
        int body = in.getInt();
        return new IndexEntry(
                address,
                size & ~TOP_BIT,
                body & ~TOP_BIT,
                size < 0,
                body < 0,
                in.getLong(),
                in.getLong(),
                in.getLong());
    }
}

package dev.waypost.store.index;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.segment.Extent;
import java.nio.ByteBuffer;

/**
 * What a queue knows of a message without reading it.
 *
 * @param split the message's blob refers to further blobs, which hold its body
 * @param orderKey a hash of the message's order key, or {@link #NO_KEY}
 */
public record Entry(long address, int sizeBytes, int bodyBytes, boolean split, long expiresAtMillis, long orderKey) {
    public static final long NEVER = Long.MAX_VALUE;
    public static final long NO_KEY = 0;
    public static final Layout<Entry> LAYOUT = Layout.of(32, Entry::writeFixed, Entry::readFixed);

    private static final int SPLIT = Integer.MIN_VALUE;

    public static Entry read(Decoder in) {
        long address = in.number();
        int sizeBytes = in.smallNumber();
        int bodyBytes = in.smallNumber();
        boolean split = in.flag();
        return new Entry(
                address, sizeBytes, bodyBytes, split, in.flag() ? in.number() : NEVER, in.flag() ? in.hash() : NO_KEY);
    }

    public void writeTo(Encoder out) {
        out.number(address).number(sizeBytes).number(bodyBytes).flag(split).flag(expires());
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

    public Entry expiringAt(long millis) {
        return millis == expiresAtMillis ? this : new Entry(address, sizeBytes, bodyBytes, split, millis, orderKey);
    }

    public Extent extent() {
        return new Extent(address, sizeBytes);
    }

    private void writeFixed(ByteBuffer out) {
        out.putLong(address)
                .putInt(sizeBytes | (split ? SPLIT : 0))
                .putInt(bodyBytes)
                .putLong(expiresAtMillis)
                .putLong(orderKey);
    }

    private static Entry readFixed(ByteBuffer in) {
        long address = in.getLong();
        int size = in.getInt();
        return new Entry(address, size & ~SPLIT, in.getInt(), size < 0, in.getLong(), in.getLong());
    }
}

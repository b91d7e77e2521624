package dev.waypost.store.index;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.segment.Extent;

/**
 * What a queue knows of a message without reading it.
 *
 * @param split the message's blob refers to further blobs, which hold its body
 */
public record Entry(long address, int sizeBytes, int bodyBytes, boolean split, long expiresAtMillis) {
    public static final long NEVER = Long.MAX_VALUE;

    public static Entry read(Decoder in) {
        long address = in.number();
        int sizeBytes = in.smallNumber();
        int bodyBytes = in.smallNumber();
        boolean split = in.flag();
        return new Entry(address, sizeBytes, bodyBytes, split, in.flag() ? in.number() : NEVER);
    }

    public void writeTo(Encoder out) {
        out.number(address).number(sizeBytes).number(bodyBytes).flag(split).flag(expires());
        if (expires()) {
            out.number(expiresAtMillis);
        }
    }

    public boolean expires() {
        return expiresAtMillis != NEVER;
    }

    public Entry expiringAt(long millis) {
        return millis == expiresAtMillis ? this : new Entry(address, sizeBytes, bodyBytes, split, millis);
    }

    public Extent extent() {
        return new Extent(address, sizeBytes);
    }
}

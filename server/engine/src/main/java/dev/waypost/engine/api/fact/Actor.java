package dev.waypost.engine.api.fact;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.segment.Extent;

/**
 * The user, connection and consumer that acted on a message. It is stored as a blob, which many facts refer to.
 *
 * @param consumer a consumer's tag, or empty
 */
public record Actor(String user, String connection, String consumer) {
    /** Stands in for the blob of an actor where the broker acted by itself. */
    public static final Extent BROKER = new Extent(0, 0);

    public static Actor ofStored(byte[] bytes) {
        Decoder in = new Decoder(bytes);
        return new Actor(in.text(), in.text(), in.text());
    }

    byte[] toBytes() {
        return new Encoder().text(user).text(connection).text(consumer).toByteArray();
    }
}

package dev.waypost.engine.api.message;

import java.nio.ByteBuffer;

/** A message's properties, in the order of their flags and of their values on the wire. */
public enum MessageProperty {
    CONTENT_TYPE(15),
    CONTENT_ENCODING(14),
    HEADERS(13),
    DELIVERY_MODE(12),
    PRIORITY(11),
    CORRELATION_ID(10),
    REPLY_TO(9),
    EXPIRATION(8),
    MESSAGE_ID(7),
    TIMESTAMP(6),
    TYPE(5),
    USER_ID(4),
    APP_ID(3),
    CLUSTER_ID(2);

    private final int flag;

    MessageProperty(int bit) {
        this.flag = 1 << bit;
    }

    int flag() {
        return flag;
    }

    /** Moves past a value of this property, and returns its content. */
    ByteBuffer readContent(ByteBuffer in) {
        return switch (this) {
            case HEADERS -> WireStrings.longBytes(in);
            case DELIVERY_MODE, PRIORITY -> WireStrings.take(in, 1);
            case TIMESTAMP -> WireStrings.take(in, Long.BYTES);
            default -> WireStrings.shortBytes(in);
        };
    }
}

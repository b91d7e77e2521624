package dev.waypost.amqp.connection;

import org.jspecify.annotations.Nullable;

/** The broker-wide flag that blocks publishers, with the reason for {@code connection.blocked}. Thread-safe. */
public final class PublisherBlock {
    private volatile @Nullable String reason;

    /** Null lifts the block. Each blocked connection must then be {@linkplain AmqpConnection#unblock unblocked}. */
    public void set(@Nullable String newReason) {
        reason = newReason;
    }

    @Nullable
    String reason() {
        return reason;
    }
}

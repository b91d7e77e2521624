package dev.waypost.amqp.connection;

import org.jspecify.annotations.Nullable;

/** Whether publishers are blocked, for all connections and network threads. */
public final class PublisherBlock {
    private volatile @Nullable String reason;

    /** Null to let publishers go on. Each connection then has to be told to look again. */
    public void set(@Nullable String newReason) {
        reason = newReason;
    }

    @Nullable
    String reason() {
        return reason;
    }
}

package dev.waypost.amqp.connection;

import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The state that all connections share, across network threads, to keep their memory and the disk within bounds. */
public final class Pressure {
    private static final long MAX_UNHANDLED_BYTES = 16 << 20;
    private static final long MAX_UNSENT_BYTES = 32 << 20;

    final AtomicLong unhandledBytes = new AtomicLong();
    final AtomicLong unsentBytes = new AtomicLong();
    private volatile @Nullable String blockedReason;

    /** Null to let publishers go on. Each connection then has to be told to look again. */
    public void blockPublishers(@Nullable String reason) {
        blockedReason = reason;
    }

    @Nullable
    String blockedReason() {
        return blockedReason;
    }

    boolean isInputHigh() {
        return unhandledBytes.get() > MAX_UNHANDLED_BYTES;
    }

    boolean isOutputHigh() {
        return unsentBytes.get() > MAX_UNSENT_BYTES;
    }
}

package dev.waypost.bus;

import dev.waypost.bus.internal.input.ArgumentChecks;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Thrown by a handler for "not ready yet". It rolls back, uses up no attempt, and the message keeps its key. */
public final class RetryLater extends RuntimeException {
    private final Instant time;
    private final @Nullable Duration delay;

    public RetryLater(Duration delay) {
        this(delay, "not ready yet");
    }

    public RetryLater(Duration delay, String reason) {
        this(ArgumentChecks.timeAfter(delay), delay, reason);
    }

    public RetryLater(Instant time) {
        this(time, "not ready yet");
    }

    public RetryLater(Instant time, String reason) {
        this(time, null, reason);
    }

    private RetryLater(Instant time, @Nullable Duration delay, String reason) {
        super(reason, null, false, false);
        this.delay = delay;
        this.time = ArgumentChecks.futureTime(time);
    }

    /** Null if the exception was given a time instead. */
    public @Nullable Duration delay() {
        return delay;
    }

    public Instant time() {
        return time;
    }
}

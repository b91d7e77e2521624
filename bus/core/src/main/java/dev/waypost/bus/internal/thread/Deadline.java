package dev.waypost.bus.internal.thread;

import java.time.Duration;

/** A point in time on {@link System#nanoTime}. */
public record Deadline(long nanos) {
    public static Deadline in(Duration time) {
        return new Deadline(System.nanoTime() + time.toNanos());
    }

    public Duration left() {
        return Duration.ofNanos(Math.max(0, nanos - System.nanoTime()));
    }

    public Deadline orEarlier(Deadline other) {
        return other.nanos - nanos < 0 ? other : this;
    }

    public boolean hasPassed() {
        return nanos - System.nanoTime() <= 0;
    }
}

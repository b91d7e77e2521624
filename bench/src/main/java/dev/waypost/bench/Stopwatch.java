package dev.waypost.bench;

/** Measures the time since its creation. */
public final class Stopwatch {
    private final long startNanos = System.nanoTime();

    public double seconds() {
        return (System.nanoTime() - startNanos) / 1e9;
    }

    public String rateOf(long messages) {
        double seconds = seconds();
        return "%,d messages in %.1f s, %,.0f a second".formatted(messages, seconds, messages / seconds);
    }
}

package dev.waypost.bus;

import dev.waypost.bus.internal.input.ArgumentChecks;
import dev.waypost.bus.internal.transport.Transport;
import java.time.Duration;
import java.util.random.RandomGenerator;

/**
 * How often a message is tried, and how long it waits in between.
 *
 * @param attempts in all, the first included: 1 to 50
 * @param jitter by up to which fraction, 0 to 1, a wait is lengthened at random, so that messages that failed together
 *     do not all come back together. A wait always stays between the first and the longest
 * @param multiplier by how much each wait is longer than the one before
 */
public record Retry(int attempts, Duration firstWait, double multiplier, Duration longestWait, double jitter) {
    public static final double DEFAULT_JITTER = 0.2;

    /** Ten attempts over some nine minutes. */
    public static final Retry DEFAULT = new Retry(10, Duration.ofSeconds(1), 2, Duration.ofMinutes(5));

    public static final Retry NEVER = fixed(1, Duration.ZERO);

    public Retry {
        ArgumentChecks.range("number of attempts", attempts, 1, Transport.MAX_FAILURES);
        ArgumentChecks.duration("first wait", firstWait, 0);
        ArgumentChecks.duration("longest wait", longestWait, firstWait.toMillis());
        if (!(multiplier >= 1)) {
            throw new IllegalArgumentException("The multiplier must be 1 or more, not " + multiplier);
        }
        if (!(jitter >= 0 && jitter <= 1)) {
            throw new IllegalArgumentException("The jitter must be 0 to 1, not " + jitter);
        }
    }

    public Retry(int attempts, Duration firstWait, double multiplier, Duration longestWait) {
        this(attempts, firstWait, multiplier, longestWait, DEFAULT_JITTER);
    }

    public static Retry fixed(int attempts, Duration wait) {
        return new Retry(attempts, wait, 1, wait);
    }

    /** Each wait is twice the one before. */
    public static Retry backOff(int attempts, Duration firstWait, Duration longestWait) {
        return new Retry(attempts, firstWait, 2, longestWait);
    }

    public Retry withJitter(double jitter) {
        return new Retry(attempts, firstWait, multiplier, longestWait, jitter);
    }

    /**
     * The wait after a failed attempt. Jitter lengthens it, except at the longest wait, where jitter can only shorten
     * it.
     */
    Duration waitAfter(int attempt, RandomGenerator random) {
        double first = (double) firstWait.toMillis();
        double most =
                Math.min(first * Math.pow(multiplier, attempt - 1.0) * (1 + jitter), (double) longestWait.toMillis());
        double least = Math.max(first, most / (1 + jitter));
        return Duration.ofMillis(Math.round(least + random.nextDouble() * (most - least)));
    }
}

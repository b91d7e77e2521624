package dev.waypost.engine.api.argument;

import dev.waypost.engine.api.message.ArgumentReader;
import java.util.List;
import java.util.Map;

/**
 * A queue's retry backoff: how long a message waits after a failure, and how many failures it is allowed.
 *
 * @param multiplier {@link #NO_MULTIPLIER} if none was given
 * @param deliveryLimit {@link #NO_LIMIT} for none
 */
public record RetryPolicy(
        long minMillis, long maxMillis, double multiplier, DelayedFailures delayedFailures, long deliveryLimit) {
    static final long NO_LIMIT = -1;

    private static final String MIN = "x-delayed-retry-min";
    private static final String MAX = "x-delayed-retry-max";
    public static final String MULTIPLIER = "x-delayed-retry-multiplier";
    private static final String TYPE = "x-delayed-retry-type";
    private static final String LIMIT = "x-delivery-limit";
    static final List<String> ARGUMENTS = List.of(MIN, MAX, MULTIPLIER, TYPE, LIMIT);

    private static final long ABSENT = -1;
    private static final double NO_MULTIPLIER = 0;
    private static final long QUORUM_LIMIT = 20;
    private static final Map<String, DelayedFailures> TYPES = Map.of(
            "all",
            DelayedFailures.ALL,
            "failed",
            DelayedFailures.FAILED,
            "returned",
            DelayedFailures.RETURNED,
            "disabled",
            DelayedFailures.NONE);

    static RetryPolicy of(ArgumentReader arguments) {
        long min = arguments.number(MIN, 0, ArgumentReader.MAX_MILLIS, ABSENT);
        long max = arguments.number(MAX, 0, ArgumentReader.MAX_MILLIS, ABSENT);
        double multiplier = arguments.fraction(MULTIPLIER, 1, NO_MULTIPLIER);
        DelayedFailures delayedFailures = arguments.choice(
                TYPE,
                TYPES,
                min == ABSENT ? DelayedFailures.NONE : DelayedFailures.ALL,
                word -> "expected all, failed, returned or disabled");
        if (min == ABSENT) {
            arguments.requireFor(MIN, MAX, MULTIPLIER);
        }
        if (min == ABSENT && delayedFailures != DelayedFailures.NONE) {
            arguments.requireFor(MIN, TYPE);
        }
        if (max != ABSENT && max < min) {
            arguments.invalid(MAX, "it is less than " + MIN);
        }
        long defaultLimit = "quorum".equals(arguments.text("x-queue-type")) ? QUORUM_LIMIT : NO_LIMIT;
        return new RetryPolicy(
                min,
                max,
                multiplier,
                delayedFailures,
                arguments.number(LIMIT, NO_LIMIT, Integer.MAX_VALUE - 1, defaultLimit));
    }

    /** Whether consumers are told how often a message has failed. */
    public boolean countsFailures() {
        return delayedFailures != DelayedFailures.NONE || deliveryLimit != NO_LIMIT;
    }

    public boolean isExhaustedBy(int failures) {
        return deliveryLimit != NO_LIMIT && failures > deliveryLimit;
    }

    /** Whether this many failures have used half of the attempts. Half of an odd number of attempts is rounded down. */
    public boolean isHalfExhaustedBy(int failures) {
        return deliveryLimit != NO_LIMIT && failures >= (deliveryLimit + 1) / 2;
    }

    /** The wait after a message's nth failure, if that kind of failure waits. */
    public long waitMillis(int n) {
        if (delayedFailures == DelayedFailures.NONE) {
            return 0;
        }
        double factor = multiplier != NO_MULTIPLIER ? Math.pow(multiplier, n - 1) : hasMax() ? n : 1;
        return (long)
                Math.ceil(Math.min(minMillis * factor, (double) (hasMax() ? maxMillis : ArgumentReader.MAX_MILLIS)));
    }

    private boolean hasMax() {
        return maxMillis != ABSENT;
    }

    /** Which kinds of failure wait before the next delivery: the argument {@code x-delayed-retry-type}. */
    public enum DelayedFailures {
        ALL,
        /** A reject, or a lost connection. */
        FAILED,
        /** A nack, or a consumer timeout. */
        RETURNED,
        NONE
    }
}

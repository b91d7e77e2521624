package dev.waypost.engine.setting;

import dev.waypost.engine.field.Arguments;
import java.util.List;
import java.util.Map;

/**
 * How long a message waits after a failure, and how many failures it is allowed.
 *
 * @param multiplier {@link #NO_MULTIPLIER} if none was given
 * @param deliveryLimit {@link #NO_LIMIT} for none
 */
public record RetryPolicy(long minMillis, long maxMillis, double multiplier, Waiting waiting, long deliveryLimit) {
    public static final long NO_LIMIT = -1;

    private static final String MIN = "x-delayed-retry-min";
    private static final String MAX = "x-delayed-retry-max";
    public static final String MULTIPLIER = "x-delayed-retry-multiplier";
    private static final String TYPE = "x-delayed-retry-type";
    private static final String LIMIT = "x-delivery-limit";
    public static final List<String> ARGUMENTS = List.of(MIN, MAX, MULTIPLIER, TYPE, LIMIT);

    private static final long ABSENT = -1;
    private static final double NO_MULTIPLIER = 0;
    private static final long QUORUM_LIMIT = 20;
    private static final Map<String, Waiting> TYPES = Map.of(
            "all", Waiting.ALL, "failed", Waiting.FAILED, "returned", Waiting.RETURNED, "disabled", Waiting.NONE);

    public static RetryPolicy of(Arguments arguments) {
        long min = arguments.number(MIN, 0, Arguments.MAX_MILLIS, ABSENT);
        long max = arguments.number(MAX, 0, Arguments.MAX_MILLIS, ABSENT);
        double multiplier = arguments.fraction(MULTIPLIER, 1, NO_MULTIPLIER);
        Waiting waiting = arguments.choice(
                TYPE,
                TYPES,
                min == ABSENT ? Waiting.NONE : Waiting.ALL,
                word -> "expected all, failed, returned or disabled");
        if (min == ABSENT) {
            arguments.needs(MIN, MAX, MULTIPLIER);
        }
        if (min == ABSENT && waiting != Waiting.NONE) {
            arguments.needs(MIN, TYPE);
        }
        if (max != ABSENT && max < min) {
            arguments.invalid(MAX, "it is less than " + MIN);
        }
        long defaultLimit = "quorum".equals(arguments.text("x-queue-type")) ? QUORUM_LIMIT : NO_LIMIT;
        return new RetryPolicy(
                min, max, multiplier, waiting, arguments.number(LIMIT, NO_LIMIT, Integer.MAX_VALUE - 1, defaultLimit));
    }

    /** Whether consumers are told how often a message has failed. */
    public boolean countsFailures() {
        return waiting != Waiting.NONE || deliveryLimit != NO_LIMIT;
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
        if (waiting == Waiting.NONE) {
            return 0;
        }
        double factor = multiplier != NO_MULTIPLIER ? Math.pow(multiplier, n - 1) : hasMax() ? n : 1;
        return (long) Math.ceil(Math.min(minMillis * factor, (double) (hasMax() ? maxMillis : Arguments.MAX_MILLIS)));
    }

    private boolean hasMax() {
        return maxMillis != ABSENT;
    }

    /** Which kinds of failure wait before the next delivery: the argument {@code x-delayed-retry-type}. */
    public enum Waiting {
        ALL,
        /** A reject, or a lost connection. */
        FAILED,
        /** A nack, or a consumer timeout. */
        RETURNED,
        NONE
    }
}

package dev.waypost.bus.internal.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** Checks the arguments that applications pass in. Each exception names the argument and its limit. */
public final class ArgumentChecks {
    public static final Duration MAX_DURATION = Duration.ofDays(3650);

    private static final int MAX_NAME_BYTES = 255;

    private ArgumentChecks() {}

    /** Text that fits a short string of AMQP and a column of any database. */
    public static String name(String what, String value) {
        requireNonNull(value, () -> "The " + what + " is null");
        if (value.isBlank()) {
            throw new IllegalArgumentException("The " + what + " is empty");
        }
        int bytes = value.getBytes(UTF_8).length;
        if (bytes > MAX_NAME_BYTES) {
            throw new IllegalArgumentException(
                    "The " + what + " has " + bytes + " bytes, and the limit is " + MAX_NAME_BYTES);
        }
        for (int i = 0; i < value.length(); i++) {
            if (Character.isISOControl(value.charAt(i))) {
                throw new IllegalArgumentException("The " + what + " has a control character at position " + i);
            }
        }
        return value;
    }

    /** A name without wildcards. */
    public static String literal(String what, String value) {
        if (name(what, value).contains("*") || value.contains("#")) {
            throw new IllegalArgumentException("The " + what + " '" + value + "' may not hold * or #");
        }
        return value;
    }

    public static String pattern(String value) {
        for (String word : name("topic", value).split("\\.", -1)) {
            if (word.length() > 1 && (word.contains("*") || word.contains("#"))) {
                throw new IllegalArgumentException(
                        "In the topic '" + value + "', * and # must stand alone between dots");
            }
        }
        return value;
    }

    public static List<String> tags(String... tags) {
        for (String tag : tags) {
            if (name("tag", tag).contains(",")) {
                throw new IllegalArgumentException("The tag '" + tag + "' may not hold a comma");
            }
        }
        return Stream.of(tags).map(String::strip).distinct().toList();
    }

    public static int range(String what, int value, int min, int max) {
        if (value < min || value > max) {
            throw new IllegalArgumentException("The " + what + " must be " + min + " to " + max + ", not " + value);
        }
        return value;
    }

    public static Duration duration(String what, Duration value, long minMillis) {
        if (value.compareTo(Duration.ofMillis(minMillis)) < 0 || value.compareTo(MAX_DURATION) > 0) {
            throw new IllegalArgumentException(
                    "The " + what + " must be " + minMillis + " ms to ten years, not " + value);
        }
        return value;
    }

    /** Now plus the delay. A negative delay counts as zero. */
    public static Instant timeAfter(Duration delay) {
        return Instant.now().plus(delay.isNegative() ? Duration.ZERO : duration("delay", delay, 0));
    }

    /** The given time, or now if that has passed. */
    public static Instant futureTime(Instant time) {
        var now = Instant.now();
        if (time.isAfter(now.plus(MAX_DURATION))) {
            throw new IllegalArgumentException("The time " + time + " is more than ten years ahead");
        }
        return time.isBefore(now) ? now : time;
    }
}

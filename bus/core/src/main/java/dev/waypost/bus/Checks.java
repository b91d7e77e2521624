package dev.waypost.bus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** Checks the arguments that applications pass in. Each exception names the argument and its limit. */
final class Checks {
    static final Duration LONGEST = Duration.ofDays(3650);

    private static final int MAX_NAME_BYTES = 255;

    private Checks() {}

    /** Text that fits a short string of AMQP and a column of any database. */
    static String name(String what, String value) {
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
    static String literal(String what, String value) {
        if (name(what, value).contains("*") || value.contains("#")) {
            throw new IllegalArgumentException("The " + what + " '" + value + "' may not hold * or #");
        }
        return value;
    }

    static String pattern(String value) {
        for (String word : name("topic", value).split("\\.", -1)) {
            if (word.length() > 1 && (word.contains("*") || word.contains("#"))) {
                throw new IllegalArgumentException(
                        "In the topic '" + value + "', * and # must stand alone between dots");
            }
        }
        return value;
    }

    static List<String> tags(String... tags) {
        for (String tag : tags) {
            if (name("tag", tag).contains(",")) {
                throw new IllegalArgumentException("The tag '" + tag + "' may not hold a comma");
            }
        }
        return Stream.of(tags).map(String::strip).distinct().toList();
    }

    static int range(String what, int value, int least, int most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException("The " + what + " must be " + least + " to " + most + ", not " + value);
        }
        return value;
    }

    static Duration duration(String what, Duration value, long leastMillis) {
        if (value.compareTo(Duration.ofMillis(leastMillis)) < 0 || value.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException(
                    "The " + what + " must be " + leastMillis + " ms to ten years, not " + value);
        }
        return value;
    }

    /** Now plus the delay. A negative delay counts as zero. */
    static Instant after(Duration delay) {
        return Instant.now().plus(delay.isNegative() ? Duration.ZERO : duration("delay", delay, 0));
    }

    /** The given time, or now if that has passed. */
    static Instant ahead(Instant time) {
        var now = Instant.now();
        if (time.isAfter(now.plus(LONGEST))) {
            throw new IllegalArgumentException("The time " + time + " is more than ten years ahead");
        }
        return time.isBefore(now) ? now : time;
    }
}

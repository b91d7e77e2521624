package dev.waypost.cli;

import static java.util.Map.entry;

import dev.waypost.cli.history.Until;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads numbers, sizes and times. Each method throws {@link IllegalArgumentException} with what it expects. */
final class Quantities {
    private static final Pattern QUANTITY = Pattern.compile("[\\h\\s]*(\\d+)(\\.\\d+)?\\h*([a-zA-Z]*)[\\h\\s]*");
    private static final int MAX_PORT = 65_535;

    // A bare K, M or G is left out: it is a power of 1,024 to Java and a power of 1,000 to Kubernetes.
    private static final Map<String, Long> BYTES = Map.ofEntries(
            entry("", 1L),
            entry("b", 1L),
            entry("kb", 1_000L),
            entry("mb", 1_000_000L),
            entry("gb", 1_000_000_000L),
            entry("tb", 1_000_000_000_000L),
            entry("kib", 1L << 10),
            entry("mib", 1L << 20),
            entry("gib", 1L << 30),
            entry("tib", 1L << 40));
    private static final Map<String, Long> MILLIS =
            Map.of("", 1L, "ms", 1L, "s", 1_000L, "m", 60_000L, "min", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

    private static final String DATE = "\\d{4}-\\d\\d-\\d\\d";

    private Quantities() {}

    static int count(String text) {
        return (int) parse(text, Map.of("", 1L), Integer.MAX_VALUE, "a whole number, in digits only");
    }

    static int port(String text) {
        return (int) parse(text, Map.of("", 1L), MAX_PORT, "a port from 0 to " + MAX_PORT);
    }

    static long size(String text) {
        String expected = "a size such as 512MB or 1.5GiB (units: B, kB, MB, GB, TB, KiB, MiB, GiB, TiB)";
        return parse(text, BYTES, Long.MAX_VALUE, expected);
    }

    static Duration time(String text) {
        if (text.strip().endsWith("M")) {
            throw new IllegalArgumentException("M could mean months; write min for minutes, or d for days");
        }
        String expected = "a time such as 10s or 72h (units: ms, s, m or min, h, d)";
        return Duration.ofMillis(parse(text, MILLIS, Long.MAX_VALUE, expected));
    }

    /** A time with its zone, a day in UTC, or how long ago. */
    static Instant moment(String text, Instant now) {
        String given = text.strip();
        try {
            if (given.matches(DATE)) {
                return LocalDate.parse(given).atStartOfDay(ZoneOffset.UTC).toInstant();
            }
            if (given.matches("[\\d.]+\\h*[a-zA-Z]+")) {
                return now.minus(time(given)).truncatedTo(java.time.temporal.ChronoUnit.MILLIS);
            }
            return OffsetDateTime.parse(given.replace(' ', 'T')).toInstant();
        } catch (DateTimeParseException wrong) {
            throw new IllegalArgumentException(
                    "must be like 2026-03-01T12:00Z (with its zone), 2026-03-01, or 15m for that long ago", wrong);
        }
    }

    /** A {@link #moment} that ends a span: a date includes its whole day. */
    static Until until(String text, Instant now) {
        Instant start = moment(text, now);
        String given = text.strip();
        if (given.matches(DATE)) {
            return new Until(given + "T23:59Z");
        }
        return new Until(given.contains(":") ? given.replace(' ', 'T') : String.valueOf(start.toEpochMilli()));
    }

    private static long parse(String text, Map<String, Long> units, long max, String expected) {
        Matcher parts = QUANTITY.matcher(text);
        Long unit = parts.matches() ? units.get(parts.group(3).toLowerCase(Locale.ROOT)) : null;
        if (unit == null || (unit == 1 && parts.group(2) != null)) {
            throw new IllegalArgumentException("must be " + expected);
        }
        String fraction = parts.group(2) == null ? "" : parts.group(2);
        BigDecimal value = new BigDecimal(parts.group(1) + fraction).multiply(BigDecimal.valueOf(unit));
        if (value.compareTo(BigDecimal.valueOf(max)) > 0) {
            throw new IllegalArgumentException("is too large; it must be at most " + max);
        }
        return value.longValue();
    }
}

package dev.waypost.cli;

import dev.waypost.cli.history.EndTime;
import dev.waypost.engine.api.argument.UnitParser;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;

/** Reads numbers, sizes and times. Each method throws {@link IllegalArgumentException} with what it expects. */
final class QuantityParser {
    private static final int MAX_PORT = 65_535;

    private static final String DATE = "\\d{4}-\\d\\d-\\d\\d";

    private QuantityParser() {}

    static int count(String text) {
        return (int) UnitParser.whole(text, Integer.MAX_VALUE, "a whole number, in digits only");
    }

    static int port(String text) {
        return (int) UnitParser.whole(text, MAX_PORT, "a port from 0 to " + MAX_PORT);
    }

    static long size(String text) {
        return UnitParser.bytes(text);
    }

    static Duration duration(String text) {
        return Duration.ofMillis(UnitParser.millis(text));
    }

    /** A time with its zone, a day in UTC, or how long ago. */
    static Instant instant(String text, Instant now) {
        String given = text.strip();
        try {
            if (given.matches(DATE)) {
                return LocalDate.parse(given).atStartOfDay(ZoneOffset.UTC).toInstant();
            }
            if (given.matches("[\\d.]+\\h*[a-zA-Z]+")) {
                return now.minus(duration(given)).truncatedTo(ChronoUnit.MILLIS);
            }
            return OffsetDateTime.parse(given.replace(' ', 'T')).toInstant();
        } catch (DateTimeParseException wrong) {
            throw new IllegalArgumentException(
                    "must be like 2026-03-01T12:00Z (with its zone), 2026-03-01, or 15m for that long ago", wrong);
        }
    }

    /** Like {@link #instant}, for the end of a time range: a date includes its whole day. */
    static EndTime endTime(String text, Instant now) {
        Instant start = instant(text, now);
        String given = text.strip();
        if (given.matches(DATE)) {
            return new EndTime(given + "T23:59Z");
        }
        return new EndTime(given.contains(":") ? given.replace(' ', 'T') : String.valueOf(start.toEpochMilli()));
    }
}

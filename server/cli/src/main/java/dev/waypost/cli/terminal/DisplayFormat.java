package dev.waypost.cli.terminal;

import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Formats counts, sizes and durations for people. */
public final class DisplayFormat {
    private static final List<String> SIZE_UNITS = List.of("KiB", "MiB", "GiB", "TiB");

    private DisplayFormat() {}

    public static String number(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    /** Like "1 queue" and "2,500 queues". */
    public static String count(long number, String noun) {
        return number(number) + " " + noun + (number == 1 ? "" : "s");
    }

    public static String size(long bytes) {
        int power = Math.min((63 - Long.numberOfLeadingZeros(bytes)) / 10, SIZE_UNITS.size());
        return power == 0
                ? bytes + " B"
                : String.format(Locale.ROOT, "%.1f %s", bytes / Math.pow(1024, power), SIZE_UNITS.get(power - 1));
    }

    public static String duration(long millis) {
        Duration time = Duration.ofMillis(millis);
        if (millis < 1000) {
            return millis + "ms";
        }
        if (time.toMinutes() == 0) {
            return time.toSeconds() + "." + time.toMillisPart() / 100 + "s";
        }
        if (time.toHours() == 0) {
            return time.toMinutes() + "m " + time.toSecondsPart() + "s";
        }
        return time.toDays() == 0
                ? time.toHours() + "h " + time.toMinutesPart() + "m"
                : time.toDays() + "d " + time.toHoursPart() + "h";
    }

    /** The start of a long text, for a cell of a table. */
    public static String clipped(String text, int maxCharacters) {
        return text.codePointCount(0, text.length()) <= maxCharacters
                ? text
                : text.substring(0, text.offsetByCodePoints(0, maxCharacters - 1)) + "…";
    }
}

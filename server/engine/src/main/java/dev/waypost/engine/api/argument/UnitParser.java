package dev.waypost.engine.api.argument;

import static java.util.Map.entry;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses sizes and times as people type them. An {@link IllegalArgumentException} says what was expected. */
public final class UnitParser {
    private static final Pattern PART =
            Pattern.compile("\\G[\\h\\s]*+(\\d{1,30}+)(\\.\\d{1,30})?\\h*+([a-zA-Z]*+)[\\h\\s]*+");
    // A bare K, M or G is left out: it is a power of 1,024 to Java and a power of 1,000 to Kubernetes.
    private static final Map<String, Long> BYTES = Map.ofEntries(
            entry("", 1L),
            entry("b", 1L),
            entry("byte", 1L),
            entry("bytes", 1L),
            entry("kb", 1_000L),
            entry("mb", 1_000_000L),
            entry("gb", 1_000_000_000L),
            entry("tb", 1_000_000_000_000L),
            entry("kib", 1L << 10),
            entry("mib", 1L << 20),
            entry("gib", 1L << 30),
            entry("tib", 1L << 40));
    private static final Map<String, Long> MILLIS = bySpelling(Map.of(
            1L, List.of("", "ms", "millisecond", "milliseconds"),
            1_000L, List.of("s", "sec", "secs", "second", "seconds"),
            60_000L, List.of("m", "min", "mins", "minute", "minutes"),
            3_600_000L, List.of("h", "hr", "hrs", "hour", "hours"),
            86_400_000L, List.of("d", "day", "days"),
            604_800_000L, List.of("w", "week", "weeks")));

    private UnitParser() {}

    public static long whole(String text, long max, String expected) {
        return parse(text, Map.of("", 1L), max, expected);
    }

    public static long bytes(String text) {
        String expected = "a size such as 512MB or 1.5GiB (units: B, kB, MB, GB, TB, KiB, MiB, GiB, TiB)";
        return parse(text, BYTES, Long.MAX_VALUE, expected);
    }

    public static long millis(String text) {
        if (text.strip().endsWith("M")) {
            throw new IllegalArgumentException("M could mean months; write min for minutes, or d for days");
        }
        return parse(text, MILLIS, Long.MAX_VALUE, "a time such as 10s or 72h (units: ms, s, m or min, h, d)");
    }

    /** Several parts add up, as in 1h30m, if each names a smaller unit than the one before. */
    private static long parse(String text, Map<String, Long> units, long max, String expected) {
        BigDecimal sum = BigDecimal.ZERO;
        long formerUnit = Long.MAX_VALUE;
        Matcher part = PART.matcher(text);
        int end = 0;
        do {
            Long unit = part.find() ? units.get(part.group(3).toLowerCase(Locale.ROOT)) : null;
            if (unit == null
                    || unit >= formerUnit
                    || (unit == 1 && part.group(2) != null)
                    || (end > 0 && part.group(3).isEmpty())) {
                throw new IllegalArgumentException("must be " + expected);
            }
            String fraction = part.group(2) == null ? "" : part.group(2);
            sum = sum.add(new BigDecimal(part.group(1) + fraction).multiply(BigDecimal.valueOf(unit)));
            formerUnit = unit;
            end = part.end();
        } while (end < text.length());
        if (sum.compareTo(BigDecimal.valueOf(max)) > 0) {
            throw new IllegalArgumentException("is too large; it must be at most " + max);
        }
        return sum.longValue();
    }

    private static Map<String, Long> bySpelling(Map<Long, List<String>> spellings) {
        Map<String, Long> units = new HashMap<>();
        spellings.forEach((unit, names) -> names.forEach(name -> units.put(name, unit)));
        return Map.copyOf(units);
    }
}

package dev.waypost.cli;

import static java.util.Comparator.comparingInt;

import java.util.Collection;
import java.util.Collections;
import java.util.Locale;
import java.util.stream.IntStream;

/** Suggests the nearest known name for a misspelt one. */
final class NameSuggestion {
    private NameSuggestion() {}

    static String describeUnknown(String kind, String name, Collection<String> known) {
        String nearest = Collections.min(known, comparingInt(candidate -> distance(plain(name), plain(candidate))));
        return "unknown %s '%s'; the nearest known one is '%s'".formatted(kind, name, nearest);
    }

    private static String plain(String name) {
        return name.toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** The edit distance by insertions and deletions only, which keeps "port" near "amqp-port". */
    private static int distance(String from, String to) {
        int[] previous = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 1; i <= from.length(); i++) {
            int[] row = new int[previous.length];
            row[0] = i;
            for (int j = 1; j <= to.length(); j++) {
                row[j] = from.charAt(i - 1) == to.charAt(j - 1)
                        ? previous[j - 1]
                        : 1 + Math.min(previous[j], row[j - 1]);
            }
            previous = row;
        }
        return previous[to.length()];
    }
}

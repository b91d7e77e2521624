package dev.waypost.http.listing;

import dev.waypost.engine.api.access.NamePattern;
import dev.waypost.http.json.BadInput;
import java.util.concurrent.TimeUnit;

/** Filters names by a user's regular expression. A time limit for the request keeps it from tying up a worker. */
final class NameFilter {
    private static final long MAX_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final NamePattern pattern;
    private final long startNanos = System.nanoTime();

    NameFilter(String regex) {
        pattern = NamePattern.ignoringCase("'name'", regex);
    }

    boolean accepts(String name) {
        NamePattern.Outcome outcome = pattern.search(name);
        if (outcome == NamePattern.Outcome.TOO_SLOW || System.nanoTime() - startNanos > MAX_NANOS) {
            throw BadInput.at("name", "is a regular expression that takes too long");
        }
        return outcome == NamePattern.Outcome.FOUND;
    }
}

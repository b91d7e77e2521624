package dev.waypost.bus;

import java.time.Duration;

/** Tells the broker whether to commit a prepared message, when its publisher has not decided in time. */
@FunctionalInterface
public interface Checker {
    Duration DEFAULT_TIMEOUT = Duration.ofMinutes(1);

    /** May be called on any instance, and again after it has answered. An exception counts as unknown. */
    Verdict check(Question question) throws Exception;

    /**
     * What the broker asks.
     *
     * @param id the {@link Prepared#id}, which no other prepare has
     * @param reference as it was given to {@link Bus#prepare}
     * @param count from 1 to 15; at least so many timeouts have passed since the prepare
     */
    record Question(String id, String reference, int count) {}

    enum Verdict {
        COMMIT,
        /** Only if the work has failed and can no longer succeed. Work that is not found may still be running. */
        ROLL_BACK,
        UNKNOWN
    }
}

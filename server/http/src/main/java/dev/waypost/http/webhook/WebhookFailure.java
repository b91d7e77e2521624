package dev.waypost.http.webhook;

import java.time.Duration;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Why a webhook's request failed.
 *
 * @param status {@link #NO_ANSWER} if there was no response
 * @param retryAfterMillis the pause that the receiver asked for; 0 for none
 */
record WebhookFailure(String text, int status, long retryAfterMillis) {
    static final int NO_ANSWER = 0;
    static final long MAX_RETRY_AFTER_MILLIS = Duration.ofDays(1).toMillis();
    private static final int GONE = 410;
    private static final Set<Integer> OVERLOADED = Set.of(NO_ANSWER, 429, 502, 503, 504);

    /** Parses the header {@code Retry-After}, which is seconds or a date. Anything else gives 0. */
    static long retryAfterMillis(@Nullable String header, long nowMillis) {
        String given = header == null ? "0" : header.strip();
        try {
            long millis = given.matches("\\d+")
                    ? (long) (Double.parseDouble(given) * 1000)
                    : ZonedDateTime.parse(given, DateTimeFormatter.RFC_1123_DATE_TIME)
                                    .toInstant()
                                    .toEpochMilli()
                            - nowMillis;
            return Math.max(0, Math.min(millis, MAX_RETRY_AFTER_MILLIS));
        } catch (DateTimeParseException malformed) {
            return 0;
        }
    }

    /** Whether the receiver wants no more requests at all. */
    boolean isGone() {
        return status == GONE;
    }

    /** Whether the receiver is overloaded or unreachable, so that other messages would fail too. */
    boolean isOverload() {
        return OVERLOADED.contains(status);
    }
}

package dev.waypost.http.webhook;

/**
 * Decides when a webhook's receiver may be called again. Posting the backlog to a receiver that is down would only use
 * up the messages' delivery attempts. Times come from a monotonic clock.
 */
final class WebhookBackoff {
    /** After this many failures in a row the receiver counts as down, whatever its status codes. */
    static final int FAILURES_WHEN_DOWN = 10;

    private static final long FIRST_PAUSE_MILLIS = 1000;
    private static final long MAX_PAUSE_MILLIS = 60_000;
    private static final long FIRST_RETRY_MILLIS = 5000;
    /** Short, since a retry's delay cannot be ended early, and the message blocks its order key meanwhile. */
    private static final long MAX_RETRY_MILLIS = 600_000;

    private static final double MAX_JITTER = 0.2;

    private long failuresInARow;
    private int pausesInARow;
    private long resumeAtMillis = Long.MIN_VALUE;

    /**
     * The retry delay for a message whose queue sets none.
     *
     * @param random jitter from 0 to 1, so that messages which failed together do not come back together
     */
    static long retryMillis(int earlierFailures, double random) {
        return (long) (doubled(FIRST_RETRY_MILLIS, earlierFailures, MAX_RETRY_MILLIS) * (1 + MAX_JITTER * random));
    }

    long failuresInARow() {
        return failuresInARow;
    }

    /** 0 if a request may start now. */
    long remainingMillis(long nowMillis) {
        return Math.max(nowMillis, resumeAtMillis) - nowMillis;
    }

    /** A running pause is kept: the successful request may have been sent before the receiver asked for the pause. */
    void succeeded() {
        failuresInARow = 0;
        pausesInARow = 0;
    }

    void failed(WebhookFailure failure, long nowMillis) {
        failuresInARow++;
        long pauseMillis = failuresInARow >= FAILURES_WHEN_DOWN ? FIRST_PAUSE_MILLIS : 0;
        if (failure.isGone()) {
            // Long enough for the webhook to be disabled meanwhile.
            pauseMillis = MAX_PAUSE_MILLIS;
        } else if (failure.retryAfterMillis() > 0) {
            pauseMillis = failure.retryAfterMillis();
        } else if (failure.isOverload() && remainingMillis(nowMillis) == 0) {
            // Requests that were in flight together double the pause only once.
            pauseMillis = doubled(FIRST_PAUSE_MILLIS, pausesInARow++, MAX_PAUSE_MILLIS);
        }
        resumeAtMillis = Math.max(resumeAtMillis, nowMillis + pauseMillis);
    }

    private static long doubled(long millis, int times, long maxMillis) {
        return (long) Math.min(millis * Math.pow(2, times), (double) maxMillis);
    }
}

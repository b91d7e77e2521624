package dev.waypost.http.webhook;

/**
 * When a receiver may be called again. Running the backlog past one that is down would only use up the messages'
 * attempts. Times are those of a steady clock.
 */
final class Backoff {
    /** After so many failures in a row the receiver seems down, whatever it answers. */
    static final int FAILURES_WHEN_DOWN = 10;

    private static final long FIRST_PAUSE_MILLIS = 1000;
    private static final long MAX_PAUSE_MILLIS = 60_000;
    private static final long FIRST_RETRY_MILLIS = 5000;
    /** A message cannot be called back from its wait, and it keeps its order key from others meanwhile. */
    private static final long MAX_RETRY_MILLIS = 600_000;

    private static final double MAX_JITTER = 0.2;

    private long failuresInARow;
    private int pausesInARow;
    private long resumeAtMillis = Long.MIN_VALUE;

    /**
     * A message's wait in a queue that has none of its own.
     *
     * @param random from 0 to 1, so that messages which failed together do not come back together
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

    /** A pause that has begun goes on: the request may have been under way before the receiver asked for it. */
    void succeeded() {
        failuresInARow = 0;
        pausesInARow = 0;
    }

    void failed(Failure failure, long nowMillis) {
        failuresInARow++;
        long pauseMillis = failuresInARow >= FAILURES_WHEN_DOWN ? FIRST_PAUSE_MILLIS : 0;
        if (failure.isGone()) {
            // Until the webhook has been disabled.
            pauseMillis = MAX_PAUSE_MILLIS;
        } else if (failure.retryAfterMillis() > 0) {
            pauseMillis = failure.retryAfterMillis();
        } else if (failure.isOverload() && remainingMillis(nowMillis) == 0) {
            // Requests that were under way together count once.
            pauseMillis = doubled(FIRST_PAUSE_MILLIS, pausesInARow++, MAX_PAUSE_MILLIS);
        }
        resumeAtMillis = Math.max(resumeAtMillis, nowMillis + pauseMillis);
    }

    private static long doubled(long millis, int times, long maxMillis) {
        return (long) Math.min(millis * Math.pow(2, times), (double) maxMillis);
    }
}

package dev.waypost.bench;

import java.util.BitSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Checks that each of a queue's numbered messages arrives exactly once, and times the arrivals from its own creation.
 */
final class ArrivalTracker {
    private static final long TIMEOUT_SECONDS = 90;

    private final Stopwatch stopwatch = new Stopwatch();
    private final CompletableFuture<Timing> outcome = new CompletableFuture<>();
    private final BitSet seen = new BitSet();
    private final String queue;
    private final int expected;
    private int count;
    private double firstSeconds;

    ArrivalTracker(String queue, int expected) {
        this.queue = queue;
        this.expected = expected;
    }

    /** Records an arrival, and returns its number. Throws if that is unexpected or has come before. */
    synchronized int add(long number) {
        if (number < 0 || number >= expected || seen.get((int) number)) {
            throw new IllegalStateException(
                    "message %d of queue %s came twice or out of turn".formatted(number, queue));
        }
        if (seen.isEmpty()) {
            firstSeconds = stopwatch.seconds();
        }
        seen.set((int) number);
        return (int) number;
    }

    /** Separate from {@link #add}, so that the run does not end before the last message has passed its checks. */
    synchronized void settled(int messages) {
        count += messages;
        if (count == expected) {
            outcome.complete(new Timing(expected, firstSeconds, stopwatch.seconds()));
        }
    }

    void fail(Exception cause) {
        outcome.completeExceptionally(cause);
    }

    Timing await() throws InterruptedException, ExecutionException {
        while (true) {
            int before = count();
            try {
                return outcome.get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
            } catch (TimeoutException timeout) {
                if (count() == before) {
                    throw new IllegalStateException(
                            "only %d of %d messages of queue %s arrived".formatted(before, expected, queue), timeout);
                }
            }
        }
    }

    private synchronized int count() {
        return count;
    }

    record Timing(int messages, double firstSeconds, double lastSeconds) {
        double rate() {
            return messages / lastSeconds;
        }

        double rateFromFirst() {
            return messages / (lastSeconds - firstSeconds);
        }

        String describe() {
            return "%,d messages in %.1f s, %,.0f a second".formatted(messages, lastSeconds, rate());
        }
    }
}

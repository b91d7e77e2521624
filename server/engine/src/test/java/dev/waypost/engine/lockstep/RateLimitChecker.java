package dev.waypost.engine.lockstep;

import static dev.waypost.engine.simulation.Invariant.THE_RATE_LIMIT_HOLDS;

import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import java.util.ArrayList;
import java.util.List;

/** Checks the times of the throttled queue's deliveries against one algorithm's promise. */
final class RateLimitChecker {
    static final List<String> ALGORITHMS = List.of("token-bucket", "leaky-bucket", "fixed-window", "sliding-window");
    private static final int LIMIT = 3;
    private static final long PERIOD_MILLIS = 1000;

    private final String algorithm;
    private final List<Long> times = new ArrayList<>();
    private long lastMillis;
    private long takeoverMillis;

    RateLimitChecker(String algorithm) {
        this.algorithm = algorithm;
    }

    FieldTable arguments() {
        return FieldTable.EMPTY.with("x-rate-limit", FieldValue.of(LIMIT)).with("x-rate-algorithm", algorithm);
    }

    /** A rate limiter is reset by a restart, and when the clock goes back. */
    void reset() {
        times.clear();
        lastMillis = 0;
    }

    /** A new leader has a new limiter. Which of the two allowed a delivery of that millisecond is not known. */
    void takenOver(long nowMillis) {
        times.clear();
        takeoverMillis = nowMillis;
    }

    void delivered(long nowMillis) {
        lastMillis = nowMillis;
        if (nowMillis != takeoverMillis) {
            times.add(nowMillis);
        }
        for (int first = 0; first < times.size(); first++) {
            THE_RATE_LIMIT_HOLDS.check(allows(times.size() - first, times.get(first), nowMillis), algorithm, times);
        }
    }

    /** After a whole period without a delivery, every algorithm allows one. */
    boolean mayHoldBack(long nowMillis) {
        return nowMillis - lastMillis <= PERIOD_MILLIS;
    }

    private boolean allows(int count, long fromMillis, long toMillis) {
        // A leaky bucket may make up for a wake-up that is 2 ms late.
        return switch (algorithm) {
            case "token-bucket" -> (count - LIMIT) * PERIOD_MILLIS <= (toMillis - fromMillis) * LIMIT;
            case "leaky-bucket" -> (count - 1) * PERIOD_MILLIS <= (toMillis - fromMillis + 2) * LIMIT;
            case "fixed-window" -> count <= LIMIT || fromMillis / PERIOD_MILLIS != toMillis / PERIOD_MILLIS;
            default -> count <= LIMIT || toMillis - fromMillis >= PERIOD_MILLIS;
        };
    }
}

package dev.waypost.broker;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Notices when the wall clock jumps, and tells the operator, since delays and times to live follow it. */
final class ClockJumpDetector {
    private static final Logger LOG = LoggerFactory.getLogger(ClockJumpDetector.class);
    private static final long TOLERANCE_MILLIS = 2000;

    private final LongSupplier monotonicNanos;
    private long offsetMillis;

    ClockJumpDetector(long wallMillis, LongSupplier monotonicNanos) {
        this.monotonicNanos = monotonicNanos;
        this.offsetMillis = offsetOf(wallMillis);
    }

    /** Returns how far the clock has jumped since the last call, or 0. */
    long check(long wallMillis) {
        long jumpMillis = offsetOf(wallMillis) - offsetMillis;
        offsetMillis += jumpMillis;
        if (Math.abs(jumpMillis) <= TOLERANCE_MILLIS) {
            return 0;
        }
        LOG.warn(
                "the clock has jumped {} by {} s: delays, retries and times to live end that much {}",
                jumpMillis > 0 ? "ahead" : "back",
                Math.abs(jumpMillis) / 1000,
                jumpMillis > 0 ? "sooner" : "later");
        return jumpMillis;
    }

    private long offsetOf(long wallMillis) {
        return wallMillis - TimeUnit.NANOSECONDS.toMillis(monotonicNanos.getAsLong());
    }
}

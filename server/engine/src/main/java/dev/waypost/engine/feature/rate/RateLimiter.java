package dev.waypost.engine.feature.rate;

import dev.waypost.engine.api.argument.RateLimit;
import dev.waypost.engine.runtime.StateMemory;
import java.util.ArrayDeque;

/** The state of one queue's rate limit. The times that it is given must never decrease. */
interface RateLimiter {
    static RateLimiter of(RateLimit limit, StateMemory.HostAccount memory, long nowMillis) {
        double perMilli = (double) limit.deliveries() / (double) limit.periodMillis();
        return switch (limit.algorithm()) {
            case TOKEN_BUCKET -> new TokenBucket((double) limit.deliveries(), perMilli, nowMillis);
            // Holds one token, plus what accrues while a wake-up is slightly late, so that the full rate is reached.
            case LEAKY_BUCKET ->
                new TokenBucket(Math.min(1 + 2 * perMilli, (double) limit.deliveries()), perMilli, nowMillis);
            case FIXED_WINDOW -> new FixedWindow(limit);
            case SLIDING_WINDOW -> new SlidingWindow(limit, memory);
        };
    }

    /** When the next delivery is allowed: now, or later. */
    long nextAllowedAt(long nowMillis);

    /** Counts a delivery that {@link #nextAllowedAt} has just allowed. */
    void countDelivery(long nowMillis);

    /** Gives back the memory for state that the limiter has taken. */
    default void close() {}

    /** Fills at a steady rate up to a capacity, which is the largest burst. */
    final class TokenBucket implements RateLimiter {
        private static final double ROUNDING = 1e-9;

        private final double capacity;
        private final double perMilli;
        private double tokens;
        private long filledAtMillis;

        TokenBucket(double capacity, double perMilli, long nowMillis) {
            this.capacity = capacity;
            this.perMilli = perMilli;
            this.tokens = capacity;
            this.filledAtMillis = nowMillis;
        }

        @Override
        public long nextAllowedAt(long nowMillis) {
            tokens = Math.min(capacity, tokens + (nowMillis - filledAtMillis) * perMilli);
            filledAtMillis = nowMillis;
            return nowMillis + (long) Math.ceil(Math.max(0, 1 - ROUNDING - tokens) / perMilli);
        }

        @Override
        public void countDelivery(long nowMillis) {
            tokens--;
        }
    }

    /** Windows start at whole multiples of the period since the epoch, as most quotas of other services do. */
    final class FixedWindow implements RateLimiter {
        private final RateLimit limit;
        private long endsAtMillis;
        private long used;

        FixedWindow(RateLimit limit) {
            this.limit = limit;
        }

        @Override
        public long nextAllowedAt(long nowMillis) {
            if (nowMillis >= endsAtMillis) {
                endsAtMillis = (nowMillis / limit.periodMillis() + 1) * limit.periodMillis();
                used = 0;
            }
            return used < limit.deliveries() ? nowMillis : endsAtMillis;
        }

        @Override
        public void countDelivery(long nowMillis) {
            used++;
        }
    }

    /**
     * No interval of one period has more deliveries than the limit. Deliveries are counted in slices, each as if at
     * the end of its slice. When there is no memory for another slice, the last slice is extended.
     */
    final class SlidingWindow implements RateLimiter {
        private static final int MAX_SLICES = 1000;
        private static final int SLICE_BYTES = 40;

        private final RateLimit limit;
        private final StateMemory.HostAccount memory;
        private final long sliceMillis;
        private final ArrayDeque<Slice> slices = new ArrayDeque<>();
        private long used;

        SlidingWindow(RateLimit limit, StateMemory.HostAccount memory) {
            this.memory = memory;
            this.limit = limit;
            this.sliceMillis = (limit.periodMillis() + MAX_SLICES - 1) / MAX_SLICES;
        }

        @Override
        public long nextAllowedAt(long nowMillis) {
            while (!slices.isEmpty() && slices.getFirst().leavesAtMillis() <= nowMillis) {
                used -= slices.removeFirst().deliveries();
                memory.add(slices.isEmpty() ? 0 : -SLICE_BYTES);
            }
            return used < limit.deliveries() ? nowMillis : slices.getFirst().leavesAtMillis();
        }

        @Override
        public void countDelivery(long nowMillis) {
            long leavesAtMillis = (nowMillis / sliceMillis + 1) * sliceMillis + limit.periodMillis();
            boolean sameSlice = !slices.isEmpty()
                    && (slices.getLast().leavesAtMillis() == leavesAtMillis || !memory.hasRoom(SLICE_BYTES));
            memory.add(sameSlice || slices.isEmpty() ? 0 : SLICE_BYTES);
            slices.addLast(
                    new Slice(leavesAtMillis, sameSlice ? slices.removeLast().deliveries() + 1 : 1));
            used++;
        }

        @Override
        public void close() {
            memory.add(-Math.max(0, slices.size() - 1L) * SLICE_BYTES);
        }

        private record Slice(long leavesAtMillis, long deliveries) {}
    }
}

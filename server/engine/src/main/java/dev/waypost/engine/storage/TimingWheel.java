package dev.waypost.engine.storage;

import dev.waypost.engine.runtime.EngineClock;
import java.util.NavigableSet;
import java.util.stream.Stream;

/**
 * A hierarchical timing wheel whose buckets are paged lists. A bucket of level 0 spans a millisecond, and each higher
 * level's buckets span 256 times as much. A bucket is cascaded into the level below, starting one span before its time,
 * so timers are never sorted or all held in memory. Timers fire in order of time, and timers with the same time in the
 * order in which they were set.
 */
final class TimingWheel {
    private static final int LEVELS = 5;
    private static final int BITS_PER_LEVEL = 8;
    private static final int STEPS_PER_ROUND = 1024;
    /** After a long stop every bucket is due to cascade. This limit makes cascading wait until firing has made room. */
    private static final int MAX_BUCKETS_PER_LEVEL = 1024;

    /** The owner of a bucket is its wheel's id, with the level in the lowest bits. */
    private static final int LEVEL_BITS = 3;

    static final long NONE = Long.MAX_VALUE;

    private final PagedLists<MessageTimer> buckets;
    private final long id;
    private final EngineClock clock;

    /** A view of the buckets, with no state of its own. */
    TimingWheel(PagedLists<MessageTimer> buckets, long id, EngineClock clock) {
        this.buckets = buckets;
        this.id = id;
        this.clock = clock;
    }

    static long idOf(long owner) {
        return owner >> LEVEL_BITS;
    }

    /** Returns when the wheel has to run for this timer. */
    long set(MessageTimer timer, boolean durable) {
        int level = LEVELS - 1;
        // Joining a bucket that is still cascading keeps this timer behind those that were set before it.
        while (level > 0
                && workStartsAt(level, startOf(timer, level)) <= clock.nowMillis()
                && !buckets.exists(owner(level), startOf(timer, level))) {
            level--;
        }
        buckets.append(owner(level), startOf(timer, level), timer, durable);
        return workStartsAt(level, startOf(timer, level));
    }

    boolean isBehind() {
        for (int level = 0; level < LEVELS; level++) {
            if (first(level) < clock.nowMillis()) {
                return true;
            }
        }
        return false;
    }

    Stream<MessageTimer> upcoming() {
        return buckets.sortedKeys(owner(0)).stream().flatMap(start -> buckets.upcoming(owner(0), start));
    }

    /** Works for one turn, and returns when it has to run again. */
    long run(TimingWheels.Action action) {
        long nowMillis = clock.nowMillis();
        boolean firing = true;
        for (int steps = 1; ; steps++) {
            if (firing && isFirstBucketDue()) {
                firing = fireOne(action);
            } else if (!cascadeOne()) {
                break;
            }
            if (steps == STEPS_PER_ROUND || clock.isTurnOver()) {
                return nowMillis;
            }
        }
        // Work that is due and still not done is waiting for a disk read, which will wake the wheel.
        long next = NONE;
        for (int level = 0; level < LEVELS; level++) {
            long startsAt = first(level) == NONE ? NONE : workStartsAt(level, first(level));
            next = startsAt > nowMillis ? Math.min(next, startsAt) : next;
        }
        return next;
    }

    private boolean isFirstBucketDue() {
        long start = first(0);
        for (int level = 1; level < LEVELS && start <= clock.nowMillis(); level++) {
            if (first(level) <= start) {
                return false;
            }
        }
        return start <= clock.nowMillis();
    }

    private boolean fireOne(TimingWheels.Action action) {
        long start = first(0);
        MessageTimer timer = buckets.peek(owner(0), start);
        if (timer == null || !action.fire(id, timer)) {
            return false;
        }
        buckets.advanceDurably(owner(0), start);
        return true;
    }

    /** Moves one timer a level down, from the earliest bucket that is ready for it. */
    private boolean cascadeOne() {
        int chosen = 0;
        long earliest = NONE;
        for (int level = LEVELS - 1; level > 0; level--) {
            long start = first(level);
            if (start < earliest && workStartsAt(level, start) <= clock.nowMillis() && hasRoomBelow(level, start)) {
                chosen = level;
                earliest = start;
            }
        }
        MessageTimer timer = chosen == 0 ? null : buckets.peek(owner(chosen), earliest);
        if (timer == null) {
            return false;
        }
        buckets.append(owner(chosen - 1), startOf(timer, chosen - 1), timer, false);
        buckets.advance(owner(chosen), earliest, 1);
        return true;
    }

    private boolean hasRoomBelow(int level, long start) {
        return start <= first(level - 1) || buckets.sortedKeys(owner(level - 1)).size() < MAX_BUCKETS_PER_LEVEL;
    }

    private long first(int level) {
        NavigableSet<Long> starts = buckets.sortedKeys(owner(level));
        return starts.isEmpty() ? NONE : starts.first();
    }

    private long owner(int level) {
        return id << LEVEL_BITS | level;
    }

    private static long workStartsAt(int level, long start) {
        return level == 0 ? start : start - (1L << (level * BITS_PER_LEVEL));
    }

    private static long startOf(MessageTimer timer, int level) {
        return timer.dueAtMillis() & -(1L << (level * BITS_PER_LEVEL));
    }
}

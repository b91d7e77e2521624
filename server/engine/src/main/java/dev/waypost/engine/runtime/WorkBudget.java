package dev.waypost.engine.runtime;

import dev.waypost.store.journal.Journal;
import java.util.function.LongSupplier;

/**
 * How much the engine may do before it moves on to other work. A <em>round</em> is what the engine does
 * before it seals its facts and outputs. A <em>turn</em> is one task's share of a round. A <em>slice</em>
 * is one request's or one queue's share of a turn. Work is measured in bytes of journal; work that records
 * nothing is charged with {@link #spend}.
 *
 * <p>All three also have a time limit, which bounds work that is not counted or runs slowly. A slice has it only after
 * its first 16 KiB, so the effects of a small request are complete before the next request, however busy the machine
 * is.
 */
public final class WorkBudget {
    /** About the size of a fact. */
    public static final int FACT_BYTES = 32;

    private static final int ROUND_BYTES = 512 << 10;
    private static final int TURN_BYTES = 128 << 10;
    private static final int MIN_SLICE_BYTES = 16 << 10;
    private static final int MAX_SLICE_BYTES = 128 << 10;
    private static final long ROUND_NANOS = 8_000_000;
    private static final long TURN_NANOS = 2_000_000;

    private final Journal journal;
    private final LongSupplier nanoClock;
    private long spentBytes;
    private long roundEnd;
    private long turnEnd;
    private long sliceStart;
    private long roundStartNanos;
    private long turnStartNanos;

    WorkBudget(Journal journal, LongSupplier nanoClock) {
        this.journal = journal;
        this.nanoClock = nanoClock;
    }

    public void beginRound() {
        beginTurn();
        roundEnd = workDone() + ROUND_BYTES;
        roundStartNanos = turnStartNanos;
    }

    public void beginTurn() {
        beginSlice();
        turnEnd = workDone() + TURN_BYTES;
        turnStartNanos = nanoClock.getAsLong();
    }

    public void beginSlice() {
        sliceStart = workDone();
    }

    /** Counts work as if it had recorded so many bytes. */
    public void spend(long bytes) {
        spentBytes += bytes;
    }

    /** All that has been {@linkplain #spend spent}. */
    public long spentBytes() {
        return spentBytes;
    }

    boolean isRoundOver() {
        return workDone() >= roundEnd || nanoClock.getAsLong() - roundStartNanos >= ROUND_NANOS;
    }

    public boolean isTurnOver() {
        return workDone() >= turnEnd || nanoClock.getAsLong() - turnStartNanos >= TURN_NANOS;
    }

    public boolean isSliceOver() {
        long bytes = workDone() - sliceStart;
        return bytes >= MAX_SLICE_BYTES || (bytes >= MIN_SLICE_BYTES && hasTurnOverrun());
    }

    /** Whether this turn alone has taken the time of a round. */
    boolean hasTurnOverrun() {
        return nanoClock.getAsLong() - turnStartNanos >= ROUND_NANOS;
    }

    private long workDone() {
        return journal.endAddress() + spentBytes;
    }
}

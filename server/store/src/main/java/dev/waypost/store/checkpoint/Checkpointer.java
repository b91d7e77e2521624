package dev.waypost.store.checkpoint;

import dev.waypost.store.index.IndexPager;
import dev.waypost.store.journal.Journal;
import dev.waypost.store.journal.JournalPosition;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides when to take a checkpoint, and drives its steps: the snapshot, a slice each round; the journal's fsync; the
 * index pages' writes; and last the checkpoint file. Owned by the engine's thread.
 */
public final class Checkpointer {
    private static final long BUSY_INTERVAL_MILLIS = 10_000;
    private static final long MIN_INTERVAL_MILLIS = 2_000;
    private static final long IDLE_INTERVAL_MILLIS = 600_000;

    private final Journal journal;
    private final IndexPager pager;
    private final Housekeeping housekeeping;
    private final Executor engineThread;
    private final Executor housekeepingThread;
    private final long intervalBytes;
    private final int sliceSize;
    private final List<CheckpointPin> pins = new ArrayList<>();
    private final List<CheckpointPin> awaitingCheckpoint = new ArrayList<>();
    private long lastAddress;
    private long lastMillis;
    private long shortfallBytes;
    private long housekeepingDueAtMillis;
    private boolean wasPinned;
    private boolean running;
    private @Nullable PendingCheckpoint pending;

    public Checkpointer(
            Journal journal,
            IndexPager pager,
            Housekeeping housekeeping,
            Executor engineThread,
            Executor housekeepingThread,
            long intervalBytes,
            int sliceSize) {
        this.journal = journal;
        this.pager = pager;
        this.housekeeping = housekeeping;
        this.engineThread = engineThread;
        this.housekeepingThread = housekeepingThread;
        this.intervalBytes = intervalBytes;
        this.sliceSize = sliceSize;
    }

    public void resumeFrom(JournalPosition last, long nowMillis) {
        lastAddress = last.address();
        lastMillis = nowMillis;
        housekeepingDueAtMillis = nowMillis + BUSY_INTERVAL_MILLIS;
    }

    /** Sets how much free disk space is lacking. While any is, compaction deletes history, oldest first. */
    public void setShortfall(long bytes) {
        shortfallBytes = bytes;
    }

    public boolean isShortOfDisk() {
        return shortfallBytes > 0;
    }

    /** Requests a checkpoint whose files stay unchanged while they are copied. Callable from any thread. */
    public CheckpointPin pin() {
        CheckpointPin pin = new CheckpointPin(closed -> engineThread.execute(() -> {
            awaitingCheckpoint.remove(closed);
            pins.remove(closed);
            closed.deleteCopy(housekeepingThread);
        }));
        engineThread.execute(() -> awaitingCheckpoint.add(pin));
        return pin;
    }

    public boolean isRunning() {
        return running;
    }

    /** When to call {@link #runRound} again. */
    public long dueAtMillis(long nowMillis) {
        long newBytes = journal.endAddress() - lastAddress;
        if (running) {
            return pending != null ? nowMillis : Long.MAX_VALUE;
        }
        if (newBytes >= intervalBytes
                || nowMillis < lastMillis
                || !awaitingCheckpoint.isEmpty()
                || pager.awaitsRepair()) {
            return nowMillis;
        }
        if (shortfallBytes > 0 || housekeeping.wantsRepair()) {
            return lastMillis + MIN_INTERVAL_MILLIS;
        }
        return Math.min(
                lastMillis + (newBytes > 0 || wasPinned ? BUSY_INTERVAL_MILLIS : IDLE_INTERVAL_MILLIS),
                Math.max(lastMillis + MIN_INTERVAL_MILLIS, housekeepingDueAtMillis));
    }

    /** Begins a checkpoint if one is due, or continues its snapshot. Call it right after sealing the journal. */
    public void runRound(Supplier<Snapshot> state, long nowMillis) {
        if (pending != null) {
            advance(pending, sliceSize);
        } else if (dueAtMillis(nowMillis) <= nowMillis) {
            begin(state, nowMillis);
        }
    }

    /** Completes the snapshot in one step. For shutdown, when no traffic has to be served in between. */
    public void finishSnapshot() {
        if (pending != null) {
            advance(pending, Integer.MAX_VALUE);
        }
    }

    /** Starts a checkpoint, and the compaction that follows it. The journal must just have been sealed. */
    public void begin(Supplier<Snapshot> state, long nowMillis) {
        long shortfall = shortfallBytes;
        lastMillis = nowMillis;
        List<CheckpointPin> fresh = List.copyOf(awaitingCheckpoint);
        awaitingCheckpoint.clear();
        // A new pin gets the files as this compaction leaves them, so frequent backups cannot postpone compaction.
        long pinnedAddress =
                pins.stream().mapToLong(CheckpointPin::copiedAddress).min().orElse(Long.MAX_VALUE);
        pins.addAll(fresh);
        wasPinned = !pins.isEmpty();
        start(state, (position, snapshot) -> {
            if (!fresh.isEmpty()) {
                housekeeping.verifyPages(snapshot, position.address());
            }
            long dueAtMillis =
                    housekeeping.checkpointAndCompact(position, snapshot, pinnedAddress, shortfall, nowMillis);
            fresh.forEach(pin -> pin.complete(housekeeping.pinFilesAt(position)));
            engineThread.execute(() -> {
                housekeepingDueAtMillis = dueAtMillis;
                pager.resumeAfterRepair();
                running = false;
                if (pins.isEmpty()) {
                    pager.checkpointIsDurable();
                }
            });
        });
    }

    /** Starts the checkpoint of a clean stop, which waits for no compaction. */
    public void beginFinal(Supplier<Snapshot> state, Runnable whenDurable) {
        start(state, (position, snapshot) -> {
            housekeeping.checkpoint(position, snapshot, segment -> false);
            whenDurable.run();
        });
        finishSnapshot();
    }

    /** Drops a snapshot that is not complete. */
    public void close() {
        pending = null;
    }

    private void start(Supplier<Snapshot> state, BiConsumer<JournalPosition, Snapshot> write) {
        if (running || journal.hasUnsealedItems()) {
            throw new IllegalStateException("a checkpoint must follow a seal and the end of the one before");
        }
        running = true;
        pager.checkpointBegan();
        Snapshot snapshot = state.get();
        JournalPosition position = journal.end();
        lastAddress = position.address();
        advance(new PendingCheckpoint(snapshot, () -> write.accept(position, snapshot)), sliceSize);
    }

    private void advance(PendingCheckpoint current, int count) {
        pending = current.snapshot().advance(count) ? null : current;
        if (pending != null) {
            // Facts that are encoded early become garbage early, so the collector never has to copy them.
            housekeepingThread.execute(current.snapshot()::encodeSoFar);
            return;
        }
        journal.requireSync();
        journal.seal(() -> pager.afterWrites(() -> housekeepingThread.execute(current.write())));
    }

    private record PendingCheckpoint(Snapshot snapshot, Runnable write) {}
}

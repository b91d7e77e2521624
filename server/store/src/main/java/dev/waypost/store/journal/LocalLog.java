package dev.waypost.store.journal;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The log of a standalone broker, and the place where its publisher confirms are released. It uses group commit: all
 * batches appended during one fsync share the next.
 */
public final class LocalLog implements DurableLog {
    private final SegmentWriter writer;
    private final Executor thread;
    private final ConcurrentLinkedQueue<Batch> waiting = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean drainIsDue = new AtomicBoolean();
    private volatile long releasedAddress;
    private volatile long syncedAddress;
    private boolean broken;

    public LocalLog(SegmentWriter writer, Executor thread) {
        this.writer = writer;
        this.thread = thread;
        this.releasedAddress = writer.address();
        this.syncedAddress = releasedAddress;
    }

    @Override
    public void append(List<Batch> batches) {
        waiting.addAll(batches);
        if (drainIsDue.compareAndSet(false, true)) {
            thread.execute(this::drain);
        }
    }

    @Override
    public long releasedAddress() {
        return releasedAddress;
    }

    @Override
    public long syncedAddress() {
        return syncedAddress;
    }

    /** Writes the waiting batches, syncs them, and only then releases each batch's confirms and deliveries. */
    private void drain() {
        drainIsDue.set(false);
        if (broken) {
            return;
        }
        // A sync that follows a failed one can succeed although data was dropped, so one failure is final.
        broken = true;
        List<Batch> batches = new ArrayList<>();
        Batch lastToSync = null;
        for (Batch batch = waiting.poll(); batch != null; batch = waiting.poll()) {
            batches.add(batch);
            lastToSync = batch.needsSync() ? batch : lastToSync;
        }
        writer.write(batches, SegmentWriter.NO_ENTRY);
        if (lastToSync != null) {
            writer.sync();
            syncedAddress = lastToSync.position().address() + lastToSync.storedBytes();
        }
        broken = false;
        releasedAddress = writer.address();
        batches.forEach(batch -> batch.whenDurable().run());
    }
}

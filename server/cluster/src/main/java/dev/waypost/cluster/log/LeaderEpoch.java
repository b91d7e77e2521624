package dev.waypost.cluster.log;

import dev.waypost.store.journal.Batch;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * One term of leading, as the leader's log sees it. It groups the engine's batches into entries, proposes those, and
 * releases their outputs as they commit. All that is sealed while the window of entries is full shares the next.
 *
 * <p>Batches without facts need no entry, but their outputs must not come from a deposed leader's state. So they wait
 * for a later entry, or else until a majority has answered a heartbeat.
 */
public final class LeaderEpoch {
    private static final int MAX_IN_FLIGHT = 4;

    /** A small entry costs the nodes nearly as much as a large one, so fewer of them are in flight. */
    private static final int MAX_SMALL_IN_FLIGHT = 1;

    private static final int SMALL_BYTES = 128 << 10;

    private final long term;
    private final int maxEntryBytes;
    private final Proposer proposer;
    private final Object releasing = new Object();
    private final CompletableFuture<Void> drained = new CompletableFuture<>();

    private final ArrayDeque<Group> waiting = new ArrayDeque<>();
    private final ArrayDeque<Group> inFlight = new ArrayDeque<>();
    private Group unfinished = new Group();
    private long waitingBytes;
    private int entriesInFlight;
    private boolean ended;

    /** Neither method blocks, or calls back on the caller's thread. */
    public interface Proposer {
        /** Entries commit in the order of these calls, if they commit. */
        void propose(ByteBuffer data);

        /** Calls back if a majority follows this leader at some time after the call. */
        void confirmLeadership(Runnable whenConfirmed);
    }

    /** Batches that end with a unit, or an earlier part of a unit that is too large for one entry. */
    private static final class Group {
        final List<Batch> batches = new ArrayList<>();
        long sizeBytes;

        boolean endsUnit() {
            return !batches.get(batches.size() - 1).continued();
        }
    }

    /** Begins in a term whose first entry has been committed. */
    public LeaderEpoch(long term, int maxEntryBytes, Proposer proposer) {
        this.term = term;
        this.maxEntryBytes = maxEntryBytes;
        this.proposer = proposer;
    }

    public long term() {
        return term;
    }

    /** Stops proposing. The future completes if all that is in flight commits, and its outputs have been released. */
    public CompletableFuture<Void> end() {
        synchronized (this) {
            ended = true;
        }
        release(List::of);
        return drained;
    }

    public synchronized boolean hasEnded() {
        return ended;
    }

    synchronized void add(List<Batch> batches) {
        for (Batch batch : batches) {
            if (unfinished.sizeBytes > 0 && unfinished.sizeBytes + batch.storedBytes() > maxEntryBytes) {
                closeGroup();
            }
            unfinished.batches.add(batch);
            unfinished.sizeBytes += batch.storedBytes();
            if (!batch.continued()) {
                closeGroup();
            }
        }
        send();
    }

    /** The oldest entry in flight is committed, and is in the journal's files. */
    void onCommitted() {
        release(() -> {
            List<Group> groups = new ArrayList<>();
            while (inFlight.getFirst().sizeBytes == 0) {
                groups.add(inFlight.removeFirst());
            }
            groups.add(inFlight.removeFirst());
            entriesInFlight--;
            return groups;
        });
    }

    private void onConfirmed(Group group) {
        release(() -> group.equals(inFlight.peekFirst()) ? List.of(inFlight.removeFirst()) : List.of());
    }

    /** Outputs leave in order, and outside the lock that the engine takes. */
    private void release(Supplier<List<Group>> takeFromFlight) {
        synchronized (releasing) {
            List<Group> groups;
            boolean isDrained;
            synchronized (this) {
                groups = takeFromFlight.get();
                send();
                isDrained = ended && inFlight.isEmpty();
            }
            groups.forEach(
                    group -> group.batches.forEach(batch -> batch.whenDurable().run()));
            if (isDrained) {
                drained.complete(null);
            }
        }
    }

    private void closeGroup() {
        waitingBytes += unfinished.sizeBytes;
        Group last = waiting.peekLast();
        // A group without facts joins whatever follows it.
        if (last != null
                && (last.sizeBytes == 0
                        || (last.endsUnit()
                                && unfinished.endsUnit()
                                && (unfinished.sizeBytes == 0
                                        || last.sizeBytes + unfinished.sizeBytes <= maxEntryBytes)))) {
            last.batches.addAll(unfinished.batches);
            last.sizeBytes += unfinished.sizeBytes;
        } else {
            waiting.addLast(unfinished);
        }
        unfinished = new Group();
    }

    private void send() {
        while (!ended && !waiting.isEmpty() && hasRoomFor(waiting.getFirst())) {
            Group group = waiting.removeFirst();
            inFlight.addLast(group);
            waitingBytes -= group.sizeBytes;
            if (group.sizeBytes == 0) {
                proposer.confirmLeadership(() -> onConfirmed(group));
            } else {
                entriesInFlight++;
                proposer.propose(ReplicatedEntry.encode(group.batches));
            }
        }
    }

    private boolean hasRoomFor(Group group) {
        return group.sizeBytes == 0
                ? inFlight.isEmpty()
                : entriesInFlight
                        < (waitingBytes < Math.min(SMALL_BYTES, maxEntryBytes / 2)
                                ? MAX_SMALL_IN_FLIGHT
                                : MAX_IN_FLIGHT);
    }
}

package dev.waypost.cluster.log;

import dev.waypost.store.codec.Encoder;
import dev.waypost.store.journal.Batch;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One leadership, as the leader's log sees it. It groups the engine's batches into replicated batches, proposes those,
 * and releases their outputs as they commit. All that is sealed while earlier proposals are in flight shares the next.
 */
public final class LeaderEpoch {
    private static final int MAX_IN_FLIGHT = 2;

    private final long number;
    private final int pieceBytes;
    private final Executor thread;
    private final Consumer<Proposal> propose;
    private final Encoder encoder = new Encoder();

    private final List<Batch> unfinishedUnit = new ArrayList<>();
    private final ArrayDeque<List<Batch>> waitingUnits = new ArrayDeque<>();
    private final ArrayDeque<List<Batch>> inFlight = new ArrayDeque<>();
    private boolean sending;
    private boolean ended;
    private long waitingBytes;
    private long sequence;

    /**
     * Begins an epoch whose opening has been committed.
     *
     * @param pieceBytes the most that one entry holds
     * @param thread where proposals are made
     */
    public LeaderEpoch(long number, int pieceBytes, Executor thread, Consumer<Proposal> propose) {
        this.number = number;
        this.pieceBytes = pieceBytes;
        this.thread = thread;
        this.propose = propose;
    }

    public long number() {
        return number;
    }

    /** Stops proposing. What is in flight may still commit. */
    public synchronized void end() {
        ended = true;
    }

    public synchronized boolean hasEnded() {
        return ended;
    }

    public synchronized boolean isIdle() {
        return inFlight.isEmpty();
    }

    synchronized void add(List<Batch> batches) {
        for (Batch batch : batches) {
            unfinishedUnit.add(batch);
            waitingBytes += batch.storedBytes();
            if (!batch.continued()) {
                waitingUnits.addLast(List.copyOf(unfinishedUnit));
                unfinishedUnit.clear();
            }
        }
        sendSoon();
    }

    /** Called when the oldest batch in flight is committed, and is in the journal's files. */
    void committed() {
        List<Batch> batches;
        synchronized (this) {
            batches = inFlight.removeFirst();
            sendSoon();
        }
        batches.forEach(batch -> batch.whenDurable().run());
    }

    private void sendSoon() {
        if (!sending && maySend()) {
            sending = true;
            thread.execute(this::send);
        }
    }

    /** A small entry costs a node nearly as much as a large one, so it waits until nothing is in flight. */
    private boolean maySend() {
        int maxInFlight = waitingBytes < pieceBytes / 16 ? 1 : MAX_IN_FLIGHT;
        return !ended && !waitingUnits.isEmpty() && inFlight.size() < maxInFlight;
    }

    private void send() {
        for (List<Batch> batches = nextBatches(); batches != null; batches = nextBatches()) {
            encoder.clear();
            batches.forEach(batch -> ReplicatedBatch.write(batch, encoder));
            ByteBuffer rest = ByteBuffer.wrap(encoder.toByteArray());
            do {
                ByteBuffer piece = rest.slice(rest.position(), Math.min(pieceBytes, rest.remaining()));
                rest.position(rest.position() + piece.remaining());
                Proposal.Kind kind = rest.hasRemaining() ? Proposal.Kind.PIECE : Proposal.Kind.LAST_PIECE;
                propose.accept(new Proposal(kind, number, sequence++, piece));
            } while (rest.hasRemaining());
        }
    }

    private synchronized @Nullable List<Batch> nextBatches() {
        sending = maySend();
        if (!sending) {
            return null;
        }
        List<Batch> batches = new ArrayList<>();
        for (long bytes = 0; bytes < pieceBytes / 2 && !waitingUnits.isEmpty(); ) {
            for (Batch batch : waitingUnits.removeFirst()) {
                batches.add(batch);
                bytes += batch.storedBytes();
                waitingBytes -= batch.storedBytes();
            }
        }
        inFlight.addLast(batches);
        return batches;
    }
}

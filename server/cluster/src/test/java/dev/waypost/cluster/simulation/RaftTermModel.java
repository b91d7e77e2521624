package dev.waypost.cluster.simulation;

import static dev.waypost.engine.simulation.Invariant.NOTHING_LEAVES_A_LEADER_UNCOMMITTED;

import dev.waypost.cluster.log.LeaderEpoch;
import dev.waypost.store.journal.Batch;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** One node's term of leading, as Raft sees it. It checks, apart from the node, that no output leaves too soon. */
final class RaftTermModel implements LeaderEpoch.Proposer {
    private final ClusterRunContext context;
    private final long number;
    private final BiConsumer<Long, ByteBuffer> append;

    /** Entries and confirmations are numbered together, in the order in which they were asked for. */
    private final ArrayDeque<Long> entries = new ArrayDeque<>();

    private final NavigableMap<Long, Runnable> confirmations = new TreeMap<>();

    private long asked;
    private long granted;
    private boolean isOver;
    private long sealedAddress;
    private long committedAddress;

    RaftTermModel(ClusterRunContext context, long number, BiConsumer<Long, ByteBuffer> append) {
        this.context = context;
        this.number = number;
        this.append = append;
    }

    long number() {
        return number;
    }

    /** The node hears of it only later. */
    boolean isOver() {
        return isOver;
    }

    boolean isAheadOfCommit() {
        return sealedAddress > committedAddress;
    }

    @Override
    public void propose(ByteBuffer data) {
        entries.addLast(++asked);
        append.accept(number, data);
    }

    @Override
    public void confirmLeadership(Runnable whenConfirmed) {
        confirmations.put(++asked, whenConfirmed);
    }

    /** The next leader may hold some of the entries in flight, and commits those. */
    void depose() {
        isOver = true;
    }

    /** A later term has begun. */
    void supersede() {
        context.coverage.countIf(isAheadOfCommit(), "applied facts never committed");
    }

    boolean awaitsConfirmation() {
        return !confirmations.isEmpty();
    }

    void confirm() {
        Map.Entry<Long, Runnable> oldest = confirmations.pollFirstEntry();
        granted = Math.max(granted, oldest.getKey());
        context.count("outputs without an entry");
        oldest.getValue().run();
    }

    void onCommitted(long journalEnd) {
        granted = Math.max(granted, entries.removeFirst());
        committedAddress = journalEnd;
    }

    /** Outputs without facts wait for a majority too, or a deposed leader could answer from a stale state. */
    Batch watchOutputsOf(Batch batch) {
        long endAddress = batch.position().address() + batch.storedBytes();
        long askedBefore = asked;
        sealedAddress = endAddress;
        Runnable release = () -> {
            NOTHING_LEAVES_A_LEADER_UNCOMMITTED.check(
                    (batch.continued() || endAddress <= committedAddress) && askedBefore < granted,
                    "released",
                    batch.position());
            batch.whenDurable().run();
        };
        return new Batch(
                batch.position(), batch.items(), batch.timeMillis(), batch.continued(), batch.needsSync(), release);
    }
}

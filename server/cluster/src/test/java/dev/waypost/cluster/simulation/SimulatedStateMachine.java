package dev.waypost.cluster.simulation;

import dev.waypost.cluster.log.BatchAssembler;
import dev.waypost.cluster.log.ReplicatedBatch;
import dev.waypost.cluster.log.SnapshotMark;

/** Stands in for {@code RaftStateMachine}: resumes from a mark, and outlives the brokers that it passes batches to. */
final class SimulatedStateMachine {
    private final RaftModel raft;
    private final BatchAssembler assembler;

    private long index;
    private ReplicatedBatch waiting;
    private SnapshotMark applied;

    SimulatedStateMachine(RaftModel raft, SnapshotMark from) {
        this.raft = raft;
        this.assembler = new BatchAssembler(from.point());
        this.index = from.index();
        this.applied = from;
    }

    long epoch() {
        return assembler.epoch();
    }

    /** The latest entry after which a node could resume. */
    SnapshotMark applied() {
        return applied;
    }

    boolean hasWorkFor(SimulatedBroker broker) {
        return waiting == null ? index + 1 < raft.size() : broker.accepts(waiting);
    }

    void applyNext(SimulatedBroker broker) {
        if (waiting == null) {
            index++;
            waiting = assembler.add(index, raft.entry(index));
        }
        if (waiting != null && broker.accepts(waiting)) {
            broker.commit(waiting);
            waiting = null;
        }
        if (waiting == null && assembler.point() != null) {
            applied = new SnapshotMark(applied.term(), index, assembler.point(), applied.members());
        }
    }
}

package dev.waypost.cluster.simulation;

import dev.waypost.cluster.log.Chain;
import dev.waypost.cluster.log.Mark;
import dev.waypost.cluster.log.Parcel;

/** Stands in for {@code RaftStateMachine}: resumes from a mark, and outlives the brokers that it passes batches to. */
final class Applier {
    private final RaftModel raft;
    private final Chain chain;

    private long index;
    private Parcel waiting;
    private Mark applied;

    Applier(RaftModel raft, Mark from) {
        this.raft = raft;
        this.chain = new Chain(from.point());
        this.index = from.index();
        this.applied = from;
    }

    long epoch() {
        return chain.epoch();
    }

    /** The latest entry after which a node could resume. */
    Mark applied() {
        return applied;
    }

    boolean hasWorkFor(SimulatedBroker broker) {
        return waiting == null ? index + 1 < raft.size() : broker.takes(waiting);
    }

    void applyNext(SimulatedBroker broker) {
        if (waiting == null) {
            index++;
            waiting = chain.add(index, raft.entry(index));
        }
        if (waiting != null && broker.takes(waiting)) {
            broker.commit(waiting);
            waiting = null;
        }
        if (waiting == null && chain.point() != null) {
            applied = new Mark(applied.term(), index, chain.point(), applied.members());
        }
    }
}

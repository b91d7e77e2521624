package dev.waypost.cluster.simulation;

import dev.waypost.cluster.log.Proposal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A model of only what Raft promises: one sequence of committed entries. A proposal may take any time to commit. That
 * of a failing leader may be rejected, be lost, or commit after the next leader has opened its epoch.
 */
final class RaftModel {
    final ReferenceJournal reference;

    private final ClusterRunContext context;
    private final List<byte[]> entries = new ArrayList<>();
    private final List<RaftTermModel> terms = new ArrayList<>();

    private RaftTermModel latest;
    private long moves;

    RaftModel(ClusterRunContext context) {
        this.context = context;
        this.reference = new ReferenceJournal(context);
    }

    long size() {
        return entries.size();
    }

    Proposal entry(long index) {
        return Proposal.read(ByteBuffer.wrap(entries.get(Math.toIntExact(index))));
    }

    /** How many proposals have been made, plus how many have been resolved. */
    long moves() {
        return moves;
    }

    /** Proposes a new epoch. The previous term must be over. */
    RaftTermModel beginTerm() {
        RaftTermModel term = new RaftTermModel(context, () -> moves++);
        term.propose(Proposal.OPEN_EPOCH);
        terms.add(term);
        return term;
    }

    /** Commits or drops one proposal, and returns false if none is due. */
    boolean step() {
        terms.removeIf(RaftTermModel::isFinished);
        List<RaftTermModel> waiting =
                terms.stream().filter(RaftTermModel::hasProposalDue).toList();
        if (waiting.isEmpty()) {
            return false;
        }
        moves++;
        RaftTermModel term = context.pick(waiting);
        Proposal proposal = term.takeProposal();
        if (proposal != null) {
            append(term, proposal);
        }
        return true;
    }

    private void append(RaftTermModel term, Proposal proposal) {
        long index = entries.size();
        entries.add(proposal.toBytes());
        if (proposal.kind() == Proposal.Kind.OPEN_EPOCH) {
            terms.subList(0, terms.indexOf(term)).forEach(RaftTermModel::supersede);
            if (latest != null) {
                latest.supersede();
            }
            latest = term;
        }
        if (term.counts()) {
            reference.add(index, proposal);
            term.counted(index, proposal, reference.endAddress());
        }
    }
}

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
    final Canon canon;

    private final World world;
    private final List<byte[]> entries = new ArrayList<>();
    private final List<Reign> reigns = new ArrayList<>();

    private Reign latest;
    private long moves;

    RaftModel(World world) {
        this.world = world;
        this.canon = new Canon(world);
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
    Reign beginReign() {
        Reign reign = new Reign(world, () -> moves++);
        reign.propose(Proposal.OPENING);
        reigns.add(reign);
        return reign;
    }

    /** Commits or drops one proposal, and returns false if none is due. */
    boolean step() {
        reigns.removeIf(Reign::isForgotten);
        List<Reign> waiting = reigns.stream().filter(Reign::hasProposalDue).toList();
        if (waiting.isEmpty()) {
            return false;
        }
        moves++;
        Reign reign = world.pick(waiting);
        Proposal proposal = reign.takeProposal();
        if (proposal != null) {
            land(reign, proposal);
        }
        return true;
    }

    private void land(Reign reign, Proposal proposal) {
        long index = entries.size();
        entries.add(proposal.toBytes());
        if (proposal.kind() == Proposal.Kind.OPENING) {
            reigns.subList(0, reigns.indexOf(reign)).forEach(Reign::supersede);
            if (latest != null) {
                latest.supersede();
            }
            latest = reign;
        }
        if (reign.counts()) {
            canon.add(index, proposal);
            reign.counted(index, proposal, canon.endAddress());
        }
    }
}

package dev.waypost.cluster.simulation;

import static dev.waypost.engine.simulation.Invariant.NOTHING_LEAVES_A_LEADER_UNCOMMITTED;

import dev.waypost.cluster.log.Proposal;
import dev.waypost.store.journal.Batch;
import java.util.ArrayDeque;
import java.util.List;

/**
 * One node's attempt to lead, as Raft sees it: its proposals in flight, and which of them count. The model knows that
 * from the faults it injected, and not from sequence numbers, so it is an independent check on the nodes.
 */
final class RaftTermModel {
    static final long UNOPENED = -1;

    private final ClusterRunContext context;
    private final Runnable whenProposed;
    private final ArrayDeque<Proposal> inFlight = new ArrayDeque<>();

    private long number = UNOPENED;
    private long takenBeforeFate = Long.MAX_VALUE;
    private Fate fate;
    private boolean hasGap;
    private boolean isSuperseded;
    private boolean isLeft;
    private boolean isWithinBatch;
    private long proposedBatches;
    private long committedBatches;
    private long sealedAddress;
    private long committedAddress;

    private enum Fate {
        LOST,
        LATE,
        ONE_REFUSED
    }

    RaftTermModel(ClusterRunContext context, Runnable whenProposed) {
        this.context = context;
        this.whenProposed = whenProposed;
    }

    /** The index of the entry that opened its epoch. */
    long number() {
        return number;
    }

    /** The node hears of it only later. */
    boolean isOver() {
        return fate != null;
    }

    boolean isAheadOfCommit() {
        return sealedAddress > committedAddress;
    }

    void propose(Proposal proposal) {
        proposedBatches += proposal.kind() == Proposal.Kind.LAST_PIECE ? 1 : 0;
        inFlight.addLast(proposal);
        whenProposed.run();
    }

    /** The next leader may hold some of the proposals in flight, and commits those. */
    void depose() {
        if (!isOver()) {
            fate = context.pick(List.of(Fate.LOST, Fate.LATE));
            takenBeforeFate = context.random.nextInt(inFlight.size() + 1);
        }
    }

    void refuseOne() {
        if (!isOver()) {
            fate = Fate.ONE_REFUSED;
            takenBeforeFate = context.random.nextInt(Math.max(1, inFlight.size()));
        }
    }

    /** The node proposes no more. */
    void leave() {
        depose();
        isLeft = true;
    }

    /** A later epoch has been opened. */
    void supersede() {
        if (number == UNOPENED) {
            inFlight.clear();
        } else if (!isSuperseded) {
            context.coverage.countIf(isAheadOfCommit(), "applied facts never committed");
            context.coverage.countIf(isWithinBatch, "deposed within a batch");
        }
        isSuperseded = true;
    }

    boolean isFinished() {
        return isLeft && inFlight.isEmpty();
    }

    boolean hasProposalDue() {
        return !inFlight.isEmpty() && (takenBeforeFate > 0 || fate != Fate.LATE || isSuperseded);
    }

    /** Null if the proposal is lost or rejected. */
    Proposal takeProposal() {
        Proposal proposal = inFlight.removeFirst();
        long left = takenBeforeFate--;
        if ((fate == Fate.LOST && left <= 0) || (fate == Fate.ONE_REFUSED && left == 0)) {
            context.count(fate == Fate.LOST ? "proposal lost" : "proposal refused");
            hasGap = true;
            // Left to chance, an election would nearly always come first.
            return fate == Fate.ONE_REFUSED && !inFlight.isEmpty() ? takeProposal() : null;
        }
        context.coverage.countIf(isSuperseded, "landed after the next opening");
        context.coverage.countIf(hasGap && !isSuperseded, "landed after a refusal");
        return proposal;
    }

    boolean counts() {
        return !hasGap && !isSuperseded;
    }

    void counted(long index, Proposal proposal, long journalEnd) {
        number = proposal.kind() == Proposal.Kind.OPEN_EPOCH ? index : number;
        isWithinBatch = proposal.kind() == Proposal.Kind.PIECE;
        committedBatches += proposal.kind() == Proposal.Kind.LAST_PIECE ? 1 : 0;
        context.coverage.countIf(isLeft && journalEnd > committedAddress && committedBatches > 0, "committed unheard");
        committedAddress = journalEnd;
    }

    /** Outputs without facts wait for a commit too, or a deposed leader could answer from a stale state. */
    Batch watchOutputsOf(Batch batch) {
        long endAddress = batch.position().address() + batch.storedBytes();
        long earlierBatches = proposedBatches;
        sealedAddress = endAddress;
        Runnable release = () -> {
            NOTHING_LEAVES_A_LEADER_UNCOMMITTED.check(
                    endAddress <= committedAddress && earlierBatches < committedBatches, "released", batch.position());
            batch.whenDurable().run();
        };
        return new Batch(
                batch.position(), batch.items(), batch.timeMillis(), batch.continued(), batch.needsSync(), release);
    }
}

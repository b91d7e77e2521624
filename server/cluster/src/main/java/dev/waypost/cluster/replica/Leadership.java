package dev.waypost.cluster.replica;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waypost.broker.Broker;
import dev.waypost.cluster.log.LeaderEpoch;
import dev.waypost.cluster.log.Proposal;
import dev.waypost.cluster.raft.Raft;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the broker's role in step with Raft's, on the node's thread: opens an epoch and promotes the broker when Raft
 * elects this node, and steps down when the node is deposed.
 */
public final class Leadership {
    private static final Logger LOG = LoggerFactory.getLogger(Leadership.class);

    /** A leader can reach a majority and still commit nothing, if one of those nodes is waiting for a snapshot. */
    private static final long MAX_STALL_NANOS = TimeUnit.SECONDS.toNanos(10);

    private static final long MAX_DRAIN_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Raft raft;
    private final Replica replica;
    private final LeaderEvents events;
    private final BooleanSupplier takesClients;
    private final Executor proposer;
    private final Runnable whenSteppedDown;

    private volatile @Nullable LeaderEpoch epoch;
    private volatile long progressAtNanos;
    private @Nullable CompletableFuture<Long> opening;
    private @Nullable CompletableFuture<Broker> promotion;
    private CompletableFuture<?> handOver = completedFuture(null);

    /** A promoted broker is announced only once {@code takesClients} is true. */
    public Leadership(
            Raft raft,
            Replica replica,
            LeaderEvents events,
            BooleanSupplier takesClients,
            Executor proposer,
            Runnable whenSteppedDown) {
        this.raft = raft;
        this.replica = replica;
        this.events = events;
        this.takesClients = takesClients;
        this.proposer = proposer;
        this.whenSteppedDown = whenSteppedDown;
    }

    /** Callable from any thread. */
    public boolean isLeading() {
        LeaderEpoch own = epoch;
        return own != null && !own.hasEnded();
    }

    /** Promotes the broker or steps down, if either is due. Stepping down leaves the replica without a broker. */
    public void maintain() {
        LeaderEpoch own = epoch;
        if (own == null) {
            openEpoch();
            return;
        }
        if (promotion != null && promotion.isDone() && takesClients.getAsBoolean()) {
            events.startLeading(promotion.join(), this::isBacked);
            promotion = null;
        }
        if (own.isIdle()) {
            progressAtNanos = System.nanoTime();
        }
        boolean isStalled = System.nanoTime() - progressAtNanos > MAX_STALL_NANOS;
        if (own.hasEnded() || !raft.isLeader() || raft.epoch() != own.number() || isStalled) {
            LOG.warn(
                    "no longer leading: {}", isStalled ? "nothing has been committed for 10 s" : "no majority follows");
            stepDown();
        }
    }

    /** Waits for the batches in flight, asks a follower to take over, and closes the broker. */
    public CompletableFuture<?> transferTo(String follower) {
        LOG.info("handing leadership to {}", follower);
        LeaderEpoch own = epoch;
        if (own != null) {
            own.end();
            for (long since = System.nanoTime(); !own.isIdle() && System.nanoTime() - since < MAX_DRAIN_NANOS; ) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
            }
        }
        handOver = raft.transferTo(follower);
        stepDown();
        return handOver;
    }

    public void stepDown() {
        LeaderEpoch own = epoch;
        if (own != null) {
            own.end();
            epoch = null;
            promotion = null;
            events.stopLeading();
            replica.abandon();
            whenSteppedDown.run();
        }
    }

    /** Ratis deposes a leader that no majority has answered for an election timeout. */
    private boolean isBacked() {
        return isLeading() && raft.isLeader();
    }

    private void openEpoch() {
        if (opening == null) {
            if (raft.mayPropose() && handOver.isDone()) {
                opening = raft.propose(Proposal.OPEN_EPOCH);
            }
        } else if (opening.isDone()) {
            if (!opening.isCompletedExceptionally()) {
                becomeLeader(opening.join());
            }
            opening = null;
        }
    }

    private void becomeLeader(long number) {
        LeaderEpoch own =
                new LeaderEpoch(number, Raft.MAX_PIECE_BYTES, proposer, proposal -> propose(number, proposal));
        promotion = replica.promote(own, raft::epoch);
        if (promotion != null) {
            LOG.info("leading the cluster");
            progressAtNanos = System.nanoTime();
            epoch = own;
        }
    }

    /** Once Raft rejects an entry, every node ignores the later entries of that epoch. */
    private void propose(long number, Proposal proposal) {
        var unused = raft.propose(proposal).whenComplete((index, refusal) -> {
            LeaderEpoch own = epoch;
            if (refusal == null) {
                progressAtNanos = System.nanoTime();
            } else if (own != null && own.number() == number) {
                own.end();
            }
        });
    }
}

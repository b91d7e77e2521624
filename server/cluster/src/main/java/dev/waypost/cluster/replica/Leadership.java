package dev.waypost.cluster.replica;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waypost.broker.Broker;
import dev.waypost.cluster.log.LeaderEpoch;
import dev.waypost.cluster.log.ReplicatedEntry;
import dev.waypost.cluster.raft.Raft;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the broker's role in step with Raft's: promotes the broker when Raft elects this node, and abandons it when the
 * node is deposed or hands over. The node's thread owns it, and is woken whenever there is a step to take.
 */
public final class Leadership {
    private static final Logger LOG = LoggerFactory.getLogger(Leadership.class);
    private static final long MAX_DRAIN_MILLIS = 1000;

    private final Raft raft;
    private final Replica replica;
    private final LeaderEvents events;
    private final Host host;

    private volatile @Nullable LeaderEpoch epoch;
    private @Nullable CompletableFuture<Broker> promotion;
    private volatile @Nullable HandOver handOver;

    public interface Host {
        /** A promoted broker is announced only once this is true. */
        boolean takesClients();

        @Nullable
        String bestSuccessor();

        void onSteppedDown();

        /** Has {@link #maintain} called soon. Any thread calls it. */
        void onChange();
    }

    private record HandOver(long term, String successor, CompletableFuture<?> drained) {}

    public Leadership(Raft raft, Replica replica, LeaderEvents events, Host host) {
        this.raft = raft;
        this.replica = replica;
        this.events = events;
        this.host = host;
        events.setRaftBacking(raft::isBacked);
    }

    /** Callable from any thread. */
    public boolean isLeading() {
        LeaderEpoch own = epoch;
        return own != null && !own.hasEnded();
    }

    /** Takes the step that is due, if any. It does not block. */
    public void maintain() {
        long term = raft.leadingTerm();
        LeaderEpoch own = epoch;
        HandOver planned = handOver;
        if (own == null) {
            if (term != 0) {
                takeOver(term);
            }
        } else if (own.term() != term) {
            LOG.warn("no longer leading");
            stepDown();
            host.onChange();
        } else if (planned != null
                && planned.term() == term
                && planned.drained().isDone()) {
            raft.transferTo(planned.successor());
            stepDown();
        } else if (promotion != null && promotion.isDone() && host.takesClients()) {
            events.startLeading(promotion.join());
            promotion = null;
        }
    }

    /** Confirms what is in flight, and then has a follower take over. Callable from any thread. */
    public void handOver(String successor) {
        LeaderEpoch own = epoch;
        if (own != null) {
            LOG.info("handing leadership to {}", successor);
            CompletableFuture<Void> drained = own.end().copy().completeOnTimeout(null, MAX_DRAIN_MILLIS, MILLISECONDS);
            handOver = new HandOver(own.term(), successor, drained);
            var unused = drained.thenRun(host::onChange);
        }
    }

    public void stepDown() {
        LeaderEpoch own = epoch;
        if (own != null) {
            var unused = own.end();
            epoch = null;
            promotion = null;
            events.stopLeading();
            replica.abandon();
            host.onSteppedDown();
        }
    }

    /** A node whose broker is still recovering, as just after it has led, passes the lead to one that is ready. */
    private void takeOver(long term) {
        String other = replica.isReady() ? null : host.bestSuccessor();
        if (other != null && raft.isReady(other)) {
            LOG.info("passing the lead to {}, since this node is not ready", other);
            raft.transferTo(other);
        } else if (replica.broker() != null) {
            LeaderEpoch own = new LeaderEpoch(term, ReplicatedEntry.MAX_BYTES, raft.proposer(term));
            promotion = replica.promote(own);
            if (promotion != null) {
                LOG.info("leading the cluster");
                epoch = own;
                var unused = promotion.thenRun(host::onChange);
            }
        }
    }
}

package dev.waypost.cluster.replica;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waypost.broker.Broker;
import dev.waypost.cluster.log.JournalLog;
import dev.waypost.cluster.log.LeaderEpoch;
import dev.waypost.cluster.log.ReplicatedLog;
import dev.waypost.cluster.raft.Raft;
import dev.waypost.store.journal.DurableLog;
import dev.waypost.store.segment.Replicas;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Holds this node's broker, which follows until it is promoted. A broker that has led has applied facts that may never
 * commit. So it is abandoned, and a new broker recovers what is committed. That happens on another thread, and neither
 * Raft nor the node's thread waits for it.
 */
public final class Replica {
    /** A broker that is further behind would keep clients waiting if it were promoted. */
    private static final long MAX_READY_LAG_BYTES = 16 << 20;

    private final JournalLog log;
    private final Replicas replicas;
    private final BrokerStarter starter;
    private final Executor threads;
    private final Raft.Listener listener;

    private volatile @Nullable Current current;
    private volatile boolean isStopping;
    private CompletableFuture<Void> replacement = completedFuture(null);

    public interface BrokerStarter {
        /** Blocks until the broker has recovered, as a follower. */
        Broker start(DurableLog log) throws IOException;
    }

    private record Current(Broker broker, ReplicatedLog log) {
        void abort() {
            broker.abort();
            log.close();
        }
    }

    public Replica(JournalLog log, Replicas replicas, BrokerStarter starter, Executor threads, Raft.Listener listener) {
        this.log = log;
        this.replicas = replicas;
        this.starter = starter;
        this.threads = threads;
        this.listener = listener;
    }

    /** Null after a broker has been abandoned, until the next is open. */
    public @Nullable Broker broker() {
        Current now = current;
        return now == null ? null : now.broker();
    }

    /** Whether the broker could be promoted at once. */
    public boolean isReady() {
        Current now = current;
        return now != null && now.log().followsWithin(MAX_READY_LAG_BYTES);
    }

    /** Whether the open broker's next checkpoint will reach this committed address. */
    boolean hasApplied(long address) {
        Current now = current;
        return now != null && now.log().hasApplied(address);
    }

    /** Blocks. */
    public void open() throws IOException {
        ReplicatedLog view = new ReplicatedLog(log, replicas);
        Broker broker = starter.start(view);
        view.feed(broker::follow);
        current = new Current(broker, view);
    }

    /** From now on, no broker takes the place of an abandoned one. */
    public void prepareToStop() {
        isStopping = true;
    }

    /** Stops a following broker, with a last checkpoint. Blocks. */
    public void stop() {
        prepareToStop();
        replacement.join();
        Current last = current;
        current = null;
        if (last != null) {
            last.log().stopFeeding();
            last.broker().stop();
        }
    }

    /** Makes the open broker lead, and gives it once it does. Returns null if a later term has committed. */
    @Nullable
    CompletableFuture<Broker> promote(LeaderEpoch epoch) {
        Current now = requireNonNull(current);
        CompletableFuture<Void> caughtUp = now.log().lead(epoch);
        return caughtUp == null
                ? null
                : caughtUp.thenCompose(applied -> now.broker().promote()).thenApply(promoted -> now.broker());
    }

    void abandon() {
        Current deposed = requireNonNull(current);
        current = null;
        // Two tasks, so that nothing refers to the old state while the new one is built: the heap may not hold both.
        replacement = CompletableFuture.runAsync(deposed::abort, threads).thenRunAsync(this::reopen, threads);
    }

    private void reopen() {
        try {
            if (!isStopping) {
                open();
                listener.onChange();
            }
        } catch (IOException | RuntimeException | Error failure) {
            listener.fail(failure);
        }
    }
}

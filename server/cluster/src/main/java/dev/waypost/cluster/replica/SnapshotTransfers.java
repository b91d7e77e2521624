package dev.waypost.cluster.replica;

import dev.waypost.broker.Broker;
import dev.waypost.cluster.folder.SnapshotSender;
import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.cluster.peer.PeerCall;
import dev.waypost.cluster.peer.PeerLink;
import dev.waypost.cluster.raft.Raft;
import dev.waypost.cluster.repair.PeerReplicas;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.disk.StoreException;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** On the leader: sends snapshots of the data folder to nodes that are new, emptied, damaged or far behind. */
public final class SnapshotTransfers {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotTransfers.class);

    /** Time for the receiver to open its snapshot, and to be sent the log that follows it. */
    private static final long GRACE_NANOS = TimeUnit.MINUTES.toNanos(1);

    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final Duration BARRIER_TIMEOUT = Duration.ofSeconds(10);

    private final Raft raft;
    private final Replica replica;
    private final PeerReplicas peers;
    private final Predicate<String> isMemberOrInvited;
    private final ExecutorService threads;
    private final Map<String, Future<?>> byReceiver = new ConcurrentHashMap<>();
    private volatile long endedAtNanos = System.nanoTime() - GRACE_NANOS;

    public SnapshotTransfers(
            Raft raft,
            Replica replica,
            PeerReplicas peers,
            Predicate<String> isMemberOrInvited,
            ExecutorService threads) {
        this.raft = raft;
        this.replica = replica;
        this.peers = peers;
        this.isMemberOrInvited = isMemberOrInvited;
        this.threads = threads;
    }

    public void serve(PeerCall call) {
        boolean hasLostEntries = call.request().flag();
        if (!raft.isLeader() || (hasLostEntries && raft.leadingTerm() == 0)) {
            call.refuse("it does not lead");
        } else if (!isMemberOrInvited.test(call.from())) {
            call.refuse("%s is no member; `waypost cluster add %1$s HOST:PORT` makes it one".formatted(call.from()));
        } else {
            call.answer(new Encoder());
            Future<?> former = byReceiver.put(call.from(), threads.submit(() -> send(call, hasLostEntries)));
            if (former != null) {
                former.cancel(true);
            }
        }
    }

    public boolean isSending() {
        return System.nanoTime() - endedAtNanos < GRACE_NANOS
                || byReceiver.values().stream().anyMatch(transfer -> !transfer.isDone());
    }

    public boolean isSendingTo(String name) {
        Future<?> transfer = byReceiver.get(name);
        return transfer != null && !transfer.isDone();
    }

    /** Call it when the broker closes: a transfer would otherwise wait for ever for that broker's checkpoint. */
    public void cancelAll() {
        byReceiver.values().forEach(transfer -> transfer.cancel(true));
    }

    private void send(PeerCall call, boolean hasLostEntries) {
        try (PeerLink link = call.link()) {
            // An emptied or damaged node may have acknowledged any entry so far, and voted in any term. So its
            // copy must have them all, from a leader that a majority follows without it. A member that has kept its
            // data needs no such barrier, and the barrier could even need its acknowledgement.
            if (hasLostEntries) {
                CompletableFuture<Void> barrier = raft.barrier();
                try {
                    PeerLink.await(barrier, BARRIER_TIMEOUT);
                } finally {
                    barrier.cancel(false);
                }
            }
            SnapshotMark mark = raft.committedMark();
            awaitApplied(mark);
            Broker broker = replica.broker();
            if (broker != null) {
                // A later broker may have changed the files, and compaction may take those of purged entries. And if
                // the receiver could not be asked for a repair, the folder that it is about to replace may hold the
                // only good copy.
                long failures = peers.failuresOf(call.from());
                BooleanSupplier isValid = () -> broker.equals(replica.broker())
                        && raft.holdsEntriesAfter(mark)
                        && peers.failuresOf(call.from()) == failures;
                SnapshotSender.send(link, mark, broker.store().checkpointer(), isValid);
            }
        } catch (IOException | StoreException failure) {
            LOG.warn("the copy for {} was broken off: {}", call.from(), failure.getMessage());
        } finally {
            endedAtNanos = System.nanoTime();
        }
    }

    /** The files end at the broker's checkpoint, and a broker that still follows may be behind the log. */
    private void awaitApplied(SnapshotMark mark) throws IOException {
        while (!replica.hasApplied(mark.address())) {
            if (!raft.isLeader() || Thread.currentThread().isInterrupted()) {
                throw new IOException("this node no longer leads");
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
    }
}

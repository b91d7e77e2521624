package dev.waypost.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waypost.amqp.connection.Visitors;
import dev.waypost.broker.Broker;
import dev.waypost.broker.BrokerSettings;
import dev.waypost.broker.cluster.Address;
import dev.waypost.broker.cluster.Membership;
import dev.waypost.cluster.folder.Identity;
import dev.waypost.cluster.folder.NodeFolder;
import dev.waypost.cluster.forward.Port;
import dev.waypost.cluster.log.Mark;
import dev.waypost.cluster.log.Parcel;
import dev.waypost.cluster.raft.Raft;
import dev.waypost.cluster.wire.Link;
import dev.waypost.cluster.wire.Purpose;
import dev.waypost.cluster.wire.Switchboard;
import dev.waypost.store.checkpoint.Retention;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A running member: its Raft server, its broker and their upkeep. It lasts from opening the data folder until the node
 * stops, or has fetched a snapshot to replace the folder. The node's thread owns it; the methods that answer peers are
 * thread-safe.
 */
final class Tenure implements Raft.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(Tenure.class);
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** Time for the reply to a transfer request to be sent before its connection is closed. */
    private static final long HAND_OVER_DELAY_MILLIS = 100;

    private final Premises premises;
    private final Consumer<Throwable> whenFailed;
    private final Replica replica;
    private final Raft raft;
    private final Seat seat;
    private final Marks marks;
    private final LogPadding padding;
    private final Loans loans;
    private final Council council;
    private volatile Identity identity;
    private volatile @Nullable String successor;
    private CompletableFuture<?> founding = completedFuture(null);
    private @Nullable Future<Mark> copy;
    private boolean mayHavePartOfCopy = true;
    private long nextCopyAtNanos = System.nanoTime();

    Tenure(
            Premises premises,
            BrokerSettings settings,
            Identity identity,
            Visitors visitors,
            Consumer<Throwable> whenFailed)
            throws IOException {
        this.premises = premises;
        this.identity = identity;
        this.whenFailed = whenFailed;
        NodeFolder folder = premises.folder();
        replica = new Replica(settings, folder, this::membership, visitors, premises.budgets());
        raft = new Raft(
                identity.node(), folder.raft(identity), folder.mark(), folder.identityFile(), premises.wiring(), this);
        loans = new Loans(raft, replica, this::isWelcome, premises.helpers());
        seat = new Seat(raft, replica, premises.helpers(), loans::callOff);
        Retention retention = settings.store().retention();
        marks = new Marks(raft, folder, premises.cluster().keptLogBytes(), retention);
        padding = new LogPadding(raft, retention);
        council = new Council(
                identity.node(), raft, premises.wiring(), premises.helpers(), loans::isLendingTo, this::handOverSoon);
        Switchboard switchboard = premises.wiring().switchboard();
        switchboard.serve(Purpose.RAFT, call -> premises.helpers().execute(() -> raft.serve(call)));
        switchboard.serve(Purpose.COPY, loans::grant);
    }

    /** Does the periodic work. Returns the mark of a snapshot that has arrived, for which this lifecycle has to end. */
    @Nullable
    Mark tend() throws IOException, InterruptedException {
        if (replica.broker() == null) {
            replica.open();
        }
        Broker broker = requireNonNull(replica.broker());
        Optional.ofNullable(broker.failure()).ifPresent(whenFailed);
        if (!raft.isRunning()) {
            throw new IOException("this node has been removed from the cluster, unless its log gives another reason");
        }
        long nowMillis = System.currentTimeMillis();
        marks.tend(broker, loans.isLending(), nowMillis);
        padding.tend(nowMillis);
        String target = successor;
        successor = null;
        if (target != null && seat.isTaken()) {
            var unused = seat.handTo(target);
        } else {
            seat.tend();
        }
        if (identity.isFounding()) {
            addTheOthers();
        }
        return catchUp();
    }

    @Nullable
    String leader() {
        return raft.leader();
    }

    Set<String> members() {
        return raft.members().keySet();
    }

    /** Null unless the broker takes clients. A founder takes none while a confirm would rest on its own disk alone. */
    @Nullable
    InetSocketAddress privatePort(Port port) {
        Broker broker = replica.broker();
        if (broker == null || !seat.isTaken() || identity.isFounding()) {
            return null;
        }
        return switch (port) {
            case AMQP -> broker.amqpAddress();
            case HTTP -> broker.httpAddress();
            case METRICS -> broker.metricsAddress();
        };
    }

    /** A leader hands over first, so that the others need no election timeout. */
    void end() throws IOException {
        Optional.ofNullable(copy).ifPresent(fetching -> fetching.cancel(true));
        String target = seat.isTaken() ? council.successor() : null;
        if (target != null) {
            try {
                Link.await(seat.handTo(target), Switchboard.PATIENCE);
            } catch (IOException failure) {
                LOG.warn("could not hand over: {}", failure.getMessage());
            }
        }
        seat.leave();
        replica.seal();
        try {
            raft.close();
        } finally {
            replica.stop();
        }
    }

    @Override
    public boolean commit(Parcel parcel) {
        return replica.commit(parcel);
    }

    @Override
    public void fail(Throwable cause) {
        whenFailed.accept(cause);
    }

    private Membership membership() {
        return council;
    }

    private boolean isWelcome(String name) {
        return council.isWelcome(name)
                || (identity.isFounding() && premises.cluster().peers().containsKey(name));
    }

    private void handOverSoon(String name) {
        CompletableFuture.delayedExecutor(HAND_OVER_DELAY_MILLIS, MILLISECONDS, Runnable::run)
                .execute(() -> successor = name);
    }

    /** Adds one peer at a time: a majority of newcomers could leave the cluster unable to elect a leader. */
    private void addTheOthers() {
        SortedMap<String, Address> missing = new TreeMap<>(premises.cluster().peers());
        missing.keySet().removeAll(raft.applied().members().keySet());
        if (missing.isEmpty()) {
            identity = new Identity(identity.cluster(), identity.node(), false);
            premises.folder().save(identity);
        } else if (seat.isTaken() && founding.isDone() && !raft.members().containsKey(missing.firstKey())) {
            String next = missing.firstKey();
            founding = council.add(next, requireNonNull(missing.get(next))).exceptionally(refusal -> {
                premises.wiring().complaints().warn("waiting to found the cluster: " + refusal.getMessage());
                return null;
            });
        }
    }

    private @Nullable Mark catchUp() throws IOException, InterruptedException {
        Future<Mark> fetching = copy;
        if (fetching == null) {
            String leader = raft.leaderOutOfReach();
            if (leader != null && System.nanoTime() - nextCopyAtNanos >= 0) {
                copy = premises.helpers().submit(() -> new Joining(premises).borrowFrom(leader, identity));
                mayHavePartOfCopy = true;
            } else if (mayHavePartOfCopy && raft.leader() != null) {
                premises.folder().dropIncoming();
                mayHavePartOfCopy = false;
            }
        } else if (fetching.isDone()) {
            copy = null;
            nextCopyAtNanos = System.nanoTime() + RETRY_NANOS;
            try {
                return fetching.get();
            } catch (ExecutionException failed) {
                premises.wiring()
                        .complaints()
                        .warn("cannot catch up yet: "
                                + requireNonNull(failed.getCause()).getMessage());
            }
        }
        return null;
    }
}

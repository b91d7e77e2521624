package dev.waypost.bus.internal.tcc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.bus.BranchCancelled;
import dev.waypost.bus.BusException;
import dev.waypost.bus.Initiator;
import dev.waypost.bus.Message;
import dev.waypost.bus.internal.publish.Publisher;
import dev.waypost.bus.internal.store.BusTransactions;
import dev.waypost.bus.internal.store.Store;
import dev.waypost.bus.internal.store.StoreRegistry;
import dev.waypost.bus.internal.store.tcc.BranchId;
import dev.waypost.bus.internal.store.tcc.BranchTable;
import dev.waypost.bus.internal.store.tcc.ReservedConnection;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs a branch: stores its cancel message outside the caller's transaction, calls the participant, and then writes its
 * confirm message to the outbox inside the transaction.
 */
public final class DefaultInitiator implements Initiator {
    private static final Duration SHORTEST_TIMEOUT = Duration.ofSeconds(1);
    private static final Duration LONGEST_TIMEOUT = Duration.ofDays(1);

    private final Publisher publisher;
    private final BusTransactions transactions;
    private final StoreRegistry stores;
    private final Function<String, BranchCancelled> newBranchCancelled;
    private final Map<Store, ReservedConnection> reservedConnections = new HashMap<>();

    public DefaultInitiator(
            Publisher publisher,
            BusTransactions transactions,
            StoreRegistry stores,
            Function<String, BranchCancelled> newBranchCancelled) {
        this.publisher = publisher;
        this.transactions = transactions;
        this.stores = stores;
        this.newBranchCancelled = newBranchCancelled;
        stores.opened().forEach(this::reservedConnectionOf);
    }

    private synchronized ReservedConnection reservedConnectionOf(Store store) {
        return reservedConnections.computeIfAbsent(store, absent -> {
            try {
                return new ReservedConnection(store.pool());
            } catch (SQLException e) {
                throw new BusException("The initiator cannot set a connection aside", e);
            }
        });
    }

    @Override
    public <R extends @Nullable Object, E extends Exception> R branch(
            String participant, Duration timeout, Call<R, E> call) throws E {
        if (timeout.compareTo(SHORTEST_TIMEOUT) < 0 || timeout.compareTo(LONGEST_TIMEOUT) > 0) {
            throw new IllegalArgumentException("A branch's time-out must be 1 s to 1 day, not " + timeout);
        }
        var id = BranchId.create(participant, timeout);
        var transaction = transactions.current();
        if (transaction == null) {
            throw new IllegalStateException("A branch needs a transaction, whose commit confirms it");
        }
        var store = stores.at(transaction.connection());
        var branches = new BranchTable(store.database(), store.inbox());
        var branch = new OpenBranch(
                id, Deadline.in(timeout), transaction, branches, store.outbox(), store.canceller(), newBranchCancelled);
        var confirm = encode(id.confirmTopic(), id);
        branch.enlist();
        record(store, branches, id, timeout);
        R result;
        try {
            result = call.call(id.toString());
        } catch (Throwable e) {
            store.canceller().cancelSoon(id);
            throw e;
        }
        branch.tried(confirm);
        return result;
    }

    private void record(Store store, BranchTable branches, BranchId id, Duration timeout) {
        var cancel = encode(id.cancelTopic(), id);
        try {
            store.database()
                    .on(reservedConnectionOf(store))
                    .withConnection(connection -> branches.record(connection, id, cancel, timeout));
        } catch (SQLException e) {
            throw new BusException("Cannot record a branch for " + id.participant(), e);
        }
    }

    private Envelope encode(String topic, BranchId id) {
        var encoded = new ArrayList<Envelope>();
        publisher.intercept(Message.of(topic, id.toString().getBytes(UTF_8)), null, encoded::add);
        if (encoded.isEmpty()) {
            throw new BusException("An interceptor has dropped the message on " + topic);
        }
        // No fail-over: another zone's guard may have its own database, where it would find no try for the cancel.
        return encoded.get(0).without(Headers.FAIL_OVER);
    }

    public synchronized void close() {
        reservedConnections.values().forEach(ReservedConnection::close);
    }
}

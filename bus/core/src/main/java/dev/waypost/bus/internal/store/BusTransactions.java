package dev.waypost.bus.internal.store;

import dev.waypost.bus.BusException;
import dev.waypost.bus.internal.store.inbox.Inbox;
import dev.waypost.bus.internal.store.inbox.RollbackDetector;
import dev.waypost.bus.internal.store.outbox.OutboxRow;
import dev.waypost.bus.internal.store.sql.NonCommittingConnection;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.jdbc.Transaction;
import dev.waypost.bus.jdbc.Transactions;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Ties publishing and handling to the application's transactions, each in the store that its connection is on. */
public final class BusTransactions {
    private final Transactions transactions;
    private final StoreRegistry stores;

    public interface Work<E extends Exception> {
        void run(Transaction transaction) throws E;
    }

    public BusTransactions(Transactions transactions, StoreRegistry stores) {
        this.transactions = transactions;
        this.stores = stores;
    }

    public @Nullable Transaction current() {
        return transactions.current();
    }

    /** Adds the message to the outbox when this thread's transaction commits, or else in a transaction of its own. */
    public void publish(Envelope envelope) {
        var row = OutboxRow.of(envelope);
        var current = transactions.current();
        if (current != null) {
            pending(current).add(row);
            return;
        }
        try {
            transactions.forMessageAlone(own -> pending(own).addLast(row));
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new BusException("The transaction failed", e);
        }
    }

    /** Inserts the row at once, unless that would put it before rows that the same transaction still holds back. */
    public void publish(Connection connection, Envelope envelope) throws SQLException {
        var row = OutboxRow.of(envelope);
        var current = transactionOn(connection);
        if (current != null && !pending(current).isEmpty()) {
            pending(current).add(row);
        } else {
            stores.at(connection).outbox().writeForRelay(connection, row);
        }
    }

    private PendingRows pending(Transaction transaction) {
        return (PendingRows) transaction.participant(this, () -> {
            var store = stores.at(transaction.connection());
            var detector = new RollbackDetector(store.inbox(), store.database().dialect());
            return new PendingRows(store.outbox(), detector, transaction);
        });
    }

    private @Nullable Transaction transactionOn(Connection connection) throws SQLException {
        Transaction current;
        try {
            current = transactions.current();
        } catch (IllegalStateException onAnotherDatabase) {
            return null;
        }
        return current != null && physical(current.connection()).equals(physical(connection)) ? current : null;
    }

    /** Pools and frameworks wrap a connection, and some wrappers unwrap only to themselves. */
    private static Connection physical(Connection connection) throws SQLException {
        return connection.getMetaData().getConnection().unwrap(Connection.class);
    }

    public Connection connectionForApplication(Transaction transaction) {
        return NonCommittingConnection.of(transaction.connection(), () -> pending(transaction));
    }

    /** Runs a handler's work in a new transaction, with its subscription's own settings if it has any. */
    public void forHandler(@Nullable Transactions ofSubscription, Transactions.Work work) throws Exception {
        Objects.requireNonNullElse(ofSubscription, transactions).inNew(work);
    }

    public Inbox inboxOf(Transaction transaction) {
        return stores.ofHandler(transaction.connection()).inbox();
    }

    /** Joins this thread's transaction, or runs a new one. The work's exceptions pass; the database's are wrapped. */
    public <E extends Exception> void inTransaction(Work<E> work) throws E {
        var current = transactions.current();
        if (current != null) {
            work.run(current);
            return;
        }
        var thrown = new AtomicReference<Exception>();
        try {
            transactions.inNew(transaction -> {
                try {
                    work.run(transaction);
                } catch (Exception e) {
                    thrown.set(e);
                    throw e;
                }
            });
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            @SuppressWarnings("unchecked") // The work throws no other checked exception.
            E own = (E) thrown.get();
            if (own != null) {
                throw own;
            }
            throw new BusException("The transaction failed", e);
        }
    }
}

package dev.waypost.bus;

import dev.waypost.bus.internal.publish.EventDispatcher;
import dev.waypost.bus.internal.store.BindingTable;
import dev.waypost.bus.internal.store.ExpiredRowCleaner;
import dev.waypost.bus.internal.store.PendingRows;
import dev.waypost.bus.internal.store.history.FailedTable;
import dev.waypost.bus.internal.store.history.HandledHistory;
import dev.waypost.bus.internal.store.inbox.Inbox;
import dev.waypost.bus.internal.store.inbox.RollbackDetector;
import dev.waypost.bus.internal.store.outbox.Outbox;
import dev.waypost.bus.internal.store.outbox.OutboxRow;
import dev.waypost.bus.internal.store.outbox.RegisteredApplication;
import dev.waypost.bus.internal.store.sql.ConnectionSource;
import dev.waypost.bus.internal.store.sql.Database;
import dev.waypost.bus.internal.store.sql.GuardedConnection;
import dev.waypost.bus.internal.store.sql.SchemaMigration;
import dev.waypost.bus.internal.store.tcc.BranchCanceller;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.zone.MultiBrokerTransport;
import dev.waypost.bus.jdbc.Schema;
import dev.waypost.bus.jdbc.Transaction;
import dev.waypost.bus.jdbc.Transactions;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** What a bus has for each of its databases. Publishing finds the one that the transaction is on. */
record Store(
        StoreRegistry stores,
        RegisteredApplication application,
        DataSource pool,
        Database database,
        Transactions transactions,
        Outbox outbox,
        Inbox inbox,
        HandledHistory history,
        FailedTable failed,
        BindingTable bindings,
        ExpiredRowCleaner cleaner,
        BranchCanceller canceller) {
    interface Work<E extends Exception> {
        void run(Transaction transaction) throws E;
    }

    static Store open(
            BusBuilder settings,
            DataSource pool,
            StoreRegistry all,
            Transactions transactions,
            MultiBrokerTransport transport,
            EventDispatcher events)
            throws SQLException {
        var connections = ConnectionSource.from(pool);
        var dialect =
                connections.use(connection -> settings.dialectFor(connection).fittedTo(connection));
        String prefix = settings.schema == null ? settings.tablePrefix : settings.schema + "." + settings.tablePrefix;
        var schema = new Schema(dialect, prefix);
        var database = new Database(connections, dialect, prefix);
        SchemaMigration.run(database, schema, settings.createSchema);
        var level = settings.historyLevel();
        // An application may switch a connection's schema for each tenant. Its rows still go where the relay reads.
        var pinned = settings.schema == null ? database.qualified() : database;
        var application = RegisteredApplication.register(pinned, settings.name, transport.nodes());
        var failed = new FailedTable(database, application.id(), level, settings.historyRetention);
        failed.migrate();
        var outbox = new Outbox(
                pinned,
                application,
                level,
                transport,
                settings.lease,
                settings.pollInterval,
                settings.unroutedTimeout,
                events);
        return new Store(
                all,
                application,
                pool,
                database,
                transactions,
                outbox,
                new Inbox(database),
                new HandledHistory(database, level),
                failed,
                new BindingTable(database),
                new ExpiredRowCleaner(database, settings.historyRetention),
                new BranchCanceller(database, outbox, settings.pollInterval));
    }

    static IllegalStateException missing() {
        return new IllegalStateException("The bus has no database");
    }

    PendingRows pending(Transaction transaction) {
        return (PendingRows) transaction.participant(stores, () -> {
            var target = stores.at(transaction.connection());
            return new PendingRows(
                    target.outbox, new RollbackDetector(target.inbox, target.database.dialect()), transaction);
        });
    }

    /** Sends it when this thread's transaction commits, or else in a transaction of its own. */
    void publish(OutboxRow row) {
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

    /** Writes it at once, unless that would put it before rows that the same transaction still holds back. */
    void publish(Connection connection, OutboxRow row) throws SQLException {
        var current = transactionOn(connection);
        if (current != null && !pending(current).isEmpty()) {
            pending(current).add(row);
        } else {
            stores.at(connection).outbox.writeForRelay(connection, row);
        }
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

    Connection connectionForApplication(Transaction transaction) {
        return GuardedConnection.of(transaction.connection(), () -> pending(transaction));
    }

    /** Joins this thread's transaction, or runs a new one. The work's exceptions pass; the database's are wrapped. */
    <E extends Exception> void inTransaction(Work<E> work) throws E {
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

    void start() {
        outbox.start();
        outbox.retryAll();
        history.start();
        cleaner.start();
        canceller.start();
    }

    void stop(Deadline deadline) {
        canceller.stop(deadline);
        outbox.stop(deadline);
        history.stop(deadline);
        cleaner.stop(deadline);
    }
}

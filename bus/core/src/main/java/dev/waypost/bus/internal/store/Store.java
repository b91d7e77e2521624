package dev.waypost.bus.internal.store;

import dev.waypost.bus.internal.store.history.FailedTable;
import dev.waypost.bus.internal.store.history.HandledHistory;
import dev.waypost.bus.internal.store.inbox.Inbox;
import dev.waypost.bus.internal.store.outbox.Outbox;
import dev.waypost.bus.internal.store.outbox.RegisteredApplication;
import dev.waypost.bus.internal.store.outbox.SendListener;
import dev.waypost.bus.internal.store.sql.ConnectionSource;
import dev.waypost.bus.internal.store.sql.Database;
import dev.waypost.bus.internal.store.sql.SchemaMigration;
import dev.waypost.bus.internal.store.tcc.BranchCanceller;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.zone.MultiBrokerTransport;
import dev.waypost.bus.jdbc.Schema;
import java.sql.SQLException;
import javax.sql.DataSource;

/** The bus's tables in one database. It creates or checks them, and starts and stops the threads that work on them. */
public final class Store {
    private final DataSource pool;
    private final Database database;
    private final RegisteredApplication application;
    private final Outbox outbox;
    private final Inbox inbox;
    private final HandledHistory history;
    private final FailedTable failed;
    private final ExpiredRowCleaner cleaner;
    private final BranchCanceller canceller;

    Store(StoreSettings settings, DataSource pool, MultiBrokerTransport transport, SendListener listener)
            throws SQLException {
        this.pool = pool;
        var connections = ConnectionSource.from(pool);
        var dialect =
                connections.use(connection -> settings.dialectFor(connection).fittedTo(connection));
        String prefix = (settings.schema() == null ? "" : settings.schema() + ".") + settings.tablePrefix();
        var schema = new Schema(dialect, prefix);
        database = new Database(connections, dialect, prefix);
        SchemaMigration.run(database, schema, settings.createSchema());

        // An application may switch a connection's schema for each tenant. Its rows still go where the relay reads.
        var pinned = settings.schema() == null ? database.qualified() : database;
        var level = settings.historyLevel();
        application = RegisteredApplication.register(pinned, settings.applicationName(), transport.nodes());
        failed = new FailedTable(database, application.id(), level, settings.historyRetention());
        failed.migrate();
        outbox = new Outbox(
                pinned,
                application,
                level,
                transport,
                settings.lease(),
                settings.pollInterval(),
                settings.unroutedTimeout(),
                listener);
        inbox = new Inbox(database);
        history = new HandledHistory(database, level);
        cleaner = new ExpiredRowCleaner(database, settings.historyRetention());
        canceller = new BranchCanceller(database, outbox, settings.pollInterval());
    }

    public DataSource pool() {
        return pool;
    }

    public Database database() {
        return database;
    }

    public RegisteredApplication application() {
        return application;
    }

    public Outbox outbox() {
        return outbox;
    }

    public Inbox inbox() {
        return inbox;
    }

    public HandledHistory history() {
        return history;
    }

    public FailedTable failed() {
        return failed;
    }

    public BindingTable bindings() {
        return new BindingTable(database);
    }

    public BranchCanceller canceller() {
        return canceller;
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

package dev.waypost.bus;

import dev.waypost.bus.internal.input.ArgumentChecks;
import dev.waypost.bus.internal.store.history.HistoryLevel;
import dev.waypost.bus.internal.store.outbox.OutboxTable;
import dev.waypost.bus.internal.store.outbox.RegisteredApplication;
import dev.waypost.bus.internal.store.outbox.Relay;
import dev.waypost.bus.internal.store.sql.Database;
import dev.waypost.bus.internal.store.sql.SingleConnection;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.zone.MultiBrokerTransport;
import dev.waypost.bus.jdbc.Dialect;
import dev.waypost.bus.jdbc.Schema;
import dev.waypost.bus.zone.BrokerGroup;
import java.net.URI;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * A standalone relay for several databases. It sends what applications have left in their outboxes while none of their
 * instances runs. It creates no table, and a database that is down does not delay the others.
 */
public final class Watchdog implements AutoCloseable {
    private final MultiBrokerTransport transport;
    private final List<Relay> relays = new ArrayList<>();
    private final List<SingleConnection> connections = new ArrayList<>();

    /** A database, whose JDBC URL holds the login. */
    public record Watched(String jdbcUrl, Dialect dialect, String tablePrefix) {
        public Watched {
            var unused = new Schema(dialect, tablePrefix); // It checks the prefix.
        }

        /** With the dialect that the URL names, and the default prefix. */
        public static Watched of(String jdbcUrl) {
            String[] parts = jdbcUrl.split(":", 3);
            if (parts.length < 3 || !parts[0].equals("jdbc")) {
                throw new IllegalArgumentException("A database's URL starts with jdbc:KIND:");
            }
            return new Watched(jdbcUrl, Dialect.of(parts[1]), Schema.DEFAULT_TABLE_PREFIX);
        }

        void checkDriver() {
            try {
                DriverManager.getDriver(jdbcUrl);
            } catch (SQLException e) {
                throw new BusException("The class path has no JDBC driver for " + this);
            }
        }

        /** Without the login. */
        @Override
        public String toString() {
            return jdbcUrl.replaceAll("//[^/?;]*@", "//").replaceAll("[?;].*", "");
        }
    }

    private Watchdog(Supplier<List<BrokerGroup>> brokerGroups, List<Watched> databases) {
        transport = DefaultBus.amqpTransport(brokerGroups, factory -> {}, "waypost-watchdog");
        transport.connect();
        var refusal = transport.loginRefusal();
        if (refusal.isPresent()) {
            transport.close();
            throw new BusException(refusal.get());
        }
        for (var watched : databases) {
            var connection = new SingleConnection(watched.jdbcUrl());
            var database = new Database(connection, watched.dialect(), watched.tablePrefix());
            connections.add(connection);
            relays.add(new Relay(
                    "relay for " + watched,
                    database,
                    RegisteredApplication.watchdog(database, transport.nodes()),
                    new OutboxTable(database, HistoryLevel.NONE),
                    transport,
                    BusBuilder.LEASE,
                    BusBuilder.POLL_INTERVAL,
                    // How long to wait for a subscriber is for the application to say.
                    ArgumentChecks.MAX_DURATION,
                    (envelope, outcome, took) -> {}));
        }
        relays.forEach(Relay::start);
    }

    /** Throws {@link BusException} if a driver is missing or the broker refuses the login. */
    public static Watchdog start(List<URI> brokerNodes, List<Watched> databases) {
        if (brokerNodes.isEmpty()) {
            throw new IllegalArgumentException("A watchdog needs a broker");
        }
        var groups = List.of(new BrokerGroup(BrokerGroup.DEFAULT, BrokerGroup.DEFAULT, brokerNodes, false));
        return start(() -> groups, databases);
    }

    /** For applications with several broker groups, whose list it needs too. */
    public static Watchdog start(Supplier<List<BrokerGroup>> brokerGroups, List<Watched> databases) {
        if (databases.isEmpty()) {
            throw new IllegalArgumentException("A watchdog needs at least one database");
        }
        databases.forEach(Watched::checkDriver);
        return new Watchdog(brokerGroups, databases);
    }

    @Override
    public void close() {
        var deadline = Deadline.in(Duration.ofSeconds(10));
        relays.forEach(relay -> relay.stop(deadline));
        connections.forEach(SingleConnection::close);
        transport.close();
    }
}

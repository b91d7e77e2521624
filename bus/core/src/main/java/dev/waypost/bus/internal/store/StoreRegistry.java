package dev.waypost.bus.internal.store;

import static java.util.Objects.requireNonNull;

import dev.waypost.bus.BusException;
import dev.waypost.bus.internal.store.outbox.SendListener;
import dev.waypost.bus.internal.thread.BackgroundLoop;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.zone.MultiBrokerTransport;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The stores of a bus: one, or one for each tenant. It finds the store that a transaction's connection is on, so that
 * no row is written to a database that no relay reads.
 */
public final class StoreRegistry {
    private static final Logger LOG = LoggerFactory.getLogger(StoreRegistry.class);
    private static final Duration REFRESH_INTERVAL = Duration.ofSeconds(1);
    private static final Duration REOPEN_INTERVAL = Duration.ofSeconds(5);
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(10);
    private static final int MAX_ADDRESSES = 10_000;

    private final StoreSettings settings;
    private final MultiBrokerTransport transport;
    private final SendListener listener;
    private final Map<DataSource, Tenant> tenants = new ConcurrentHashMap<>();
    private final Map<String, Store> byAddress = new ConcurrentHashMap<>();
    private final List<Store> open = new CopyOnWriteArrayList<>();
    private final BackgroundLoop refreshLoop = new BackgroundLoop("tenants", this::refreshTenants);
    private @Nullable String catalog;
    private boolean started;

    /** Opens the stores, which creates or checks their tables. */
    public StoreRegistry(StoreSettings settings, MultiBrokerTransport transport, SendListener listener) {
        this.settings = settings;
        this.transport = transport;
        this.listener = listener;
        try {
            if (settings.tenants() == null) {
                openOnly(settings.dataSource());
            } else {
                openTenants();
            }
        } catch (SQLException e) {
            throw new BusException("The bus's tables are not ready", e);
        }
    }

    /** Returns something that only a bus with a database has, or throws if it is null. */
    public static <T> T require(@Nullable T ofDatabase) {
        if (ofDatabase == null) {
            throw new IllegalStateException("The bus has no database");
        }
        return ofDatabase;
    }

    private void openOnly(DataSource pool) throws SQLException {
        open.add(new Store(settings, pool, transport, listener));
        try (var connection = pool.getConnection()) {
            byAddress.put(address(connection), main());
            catalog = connection.getCatalog();
        }
    }

    /** The main database must be up. A tenant's database that is down is tried again later. */
    private void openTenants() throws SQLException {
        for (var tenant : listedTenants()) {
            if (open.isEmpty()) {
                tenant.open();
            } else {
                tenant.tryToOpen();
            }
        }
        if (open.isEmpty()) {
            throw new SQLException("None of the tenants' databases can be written to");
        }
    }

    /** The main store also holds what belongs to no tenant, such as the list of dead letters. */
    public Store main() {
        return open.get(0);
    }

    public List<Store> opened() {
        return open;
    }

    /** Throws if a tenant's tables are not ready, since a count that left the tenant out would look healthy. */
    public List<Store> all() throws SQLException {
        for (var tenant : tenants.values()) {
            var failure = tenant.failure;
            if (failure != null) {
                throw new SQLException("Those of " + tenant.name + " are not ready: " + failure.getMessage(), failure);
            }
        }
        return open;
    }

    /** The store that gets a handler's inbox marker. With one database, the connection need not be examined. */
    Store ofHandler(Connection connection) {
        return settings.tenants() == null ? main() : at(connection);
    }

    public Store at(Connection connection) {
        try {
            String address = address(connection);
            var known = byAddress.get(address);
            return known != null ? known : find(address, connection);
        } catch (SQLException e) {
            throw new BusException("The transaction is on a database whose outbox the bus cannot read", e);
        }
    }

    /** Looks up an unknown address: a tenant may be new, and a driver may name another host after a failover. */
    private Store find(String address, Connection connection) throws SQLException {
        if (settings.tenants() == null) {
            if (Objects.equals(catalog, connection.getCatalog())
                    && main().application().isKnownAt(connection)) {
                if (byAddress.size() < MAX_ADDRESSES) {
                    byAddress.put(address, main());
                }
                return main();
            }
        } else {
            var likeliestFirst = listedTenants().stream()
                    .sorted(Comparator.comparing(Tenant::wasTried))
                    .toList();
            for (var tenant : likeliestFirst) {
                tenant.tryToOpen();
                var found = byAddress.get(address);
                if (found != null) {
                    return found;
                }
            }
        }
        throw new SQLException("It is on " + connection.getCatalog() + ", which is not among the bus's databases."
                + " List each tenant's with BusBuilder.tenants");
    }

    /** Asking for the schema can cost a round trip, so only tenants are told apart by it. */
    private String address(Connection connection) throws SQLException {
        String url = String.valueOf(connection.getMetaData().getURL());
        if (settings.tenants() == null) {
            return url;
        }
        return settings.schema() == null ? url + " " + connection.getCatalog() + " " + connection.getSchema() : url;
    }

    private List<Tenant> listedTenants() {
        return requireNonNull(settings.tenants()).get().entrySet().stream()
                .map(it -> tenants.computeIfAbsent(it.getValue(), pool -> new Tenant(it.getKey(), pool)))
                .distinct()
                .toList();
    }

    private Duration refreshTenants() {
        var known = List.copyOf(tenants.values());
        var listed = listedTenants();
        for (var tenant : known) {
            if (!listed.contains(tenant)) {
                tenants.remove(tenant.pool);
                tenant.close();
            }
        }
        for (var tenant : listed) {
            if (!tenant.isServed() && tenant.nextTry.hasPassed()) {
                tenant.tryToOpen();
            }
        }
        return REFRESH_INTERVAL;
    }

    public synchronized void start() {
        started = true;
        open.forEach(Store::start);
        if (settings.tenants() != null) {
            refreshLoop.start();
        }
    }

    /** If two pools lead to one database, the store that was opened first serves both. */
    private synchronized Store register(String address, Store store) {
        var first = byAddress.putIfAbsent(address, store);
        if (first != null) {
            return first;
        }
        open.add(store);
        if (started) {
            store.start();
        }
        return store;
    }

    public void stop(Deadline deadline) {
        refreshLoop.stop(Deadline.in(REFRESH_INTERVAL));
        synchronized (this) {
            started = false;
        }
        open.forEach(store -> store.stop(deadline));
    }

    /** One of the listed pools. A read-only pool is a replica, and has no outbox of its own. */
    private final class Tenant {
        final String name;
        final DataSource pool;
        volatile @Nullable Store store;
        volatile @Nullable Exception failure;
        volatile Deadline nextTry = Deadline.in(Duration.ZERO);

        Tenant(String name, DataSource pool) {
            this.name = name;
            this.pool = pool;
        }

        boolean isServed() {
            return store != null && open.contains(store);
        }

        boolean wasTried() {
            return isServed() || failure != null;
        }

        void tryToOpen() {
            try {
                open();
                failure = null;
            } catch (SQLException | RuntimeException e) {
                if (failure == null) {
                    LOG.warn("The bus's tables for {} are not ready, and it keeps trying", name, e);
                }
                failure = isServed() ? null : e;
            }
        }

        synchronized void open() throws SQLException {
            nextTry = Deadline.in(REOPEN_INTERVAL);
            String address;
            try (var connection = pool.getConnection()) {
                if (settings.dialectFor(connection).isReadOnly(connection)) {
                    return;
                }
                address = address(connection);
            }
            var serving = isServed() ? store : byAddress.get(address);
            if (serving == null) {
                store = register(address, new Store(settings, pool, transport, listener));
            } else {
                store = serving;
                byAddress.put(address, serving);
            }
        }

        void close() {
            var closing = store;
            if (closing != null && closing.pool().equals(pool) && open.indexOf(closing) > 0) {
                byAddress.values().removeIf(closing::equals);
                open.remove(closing);
                closing.stop(Deadline.in(STOP_TIMEOUT));
            }
        }
    }
}

package dev.waypost.bus.internal.store.outbox;

import static dev.waypost.bus.internal.store.sql.Database.list;
import static java.util.Objects.requireNonNullElse;

import dev.waypost.bus.internal.input.Digest;
import dev.waypost.bus.internal.store.sql.Database;
import dev.waypost.bus.internal.thread.Deadline;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This application's entry in tables that several applications may share. It decides which outbox rows a relay may
 * send. Each row names the application that wrote it, and a relay takes the row if that application shares a broker
 * with its own, or has the same name: then it is the same application, whose broker has moved.
 */
public final class RegisteredApplication {
    private static final Logger LOG = LoggerFactory.getLogger(RegisteredApplication.class);
    private static final Pattern LOOPBACK = Pattern.compile("(localhost|127\\.0\\.0\\.1|\\[::1])(:[0-9]+)");
    private static final Duration CACHE_TTL = Duration.ofSeconds(2);

    private final Database database;
    private final Identity own;
    private final boolean isWatchdog;
    private final Set<Long> reported = new HashSet<>();
    private List<Long> accepted = List.of();
    private Deadline expiry = Deadline.in(Duration.ZERO);

    private record Identity(long id, @Nullable String name, List<String> brokers) {
        static Identity of(@Nullable String name, List<URI> nodes) {
            var brokers = nodes.stream()
                    .map(RegisteredApplication::address)
                    .distinct()
                    .sorted()
                    .toList();
            return new Identity(Digest.number(requireNonNullElse(name, ""), String.join(" ", brokers)), name, brokers);
        }

        boolean maySendFor(Identity other) {
            return (name != null && name.equals(other.name)) || !Collections.disjoint(brokers, other.brokers);
        }
    }

    private RegisteredApplication(Database database, Identity own, boolean isWatchdog) {
        this.database = database;
        this.own = own;
        this.isWatchdog = isWatchdog;
    }

    public static RegisteredApplication register(Database database, @Nullable String name, List<URI> nodes)
            throws SQLException {
        var application = new RegisteredApplication(database, Identity.of(name, nodes), false);
        try {
            database.withConnection(
                    connection -> application.isKnownAt(connection) ? 0 : application.insert(connection));
        } catch (SQLException e) {
            // Another instance may have been first.
            if (!database.withConnection(application::isKnownAt)) {
                throw e;
            }
        }
        return application;
    }

    /**
     * A watchdog is not registered. If the tables have only one application, it sends that one's rows whatever the
     * brokers are called.
     */
    public static RegisteredApplication watchdog(Database database, List<URI> nodes) {
        return new RegisteredApplication(database, Identity.of(null, nodes), true);
    }

    private int insert(Connection connection) throws SQLException {
        try (var insert = connection.prepareStatement(
                database.sql("insert into #applications (id, name, brokers) values (?, ?, ?)"))) {
            insert.setLong(1, own.id());
            insert.setString(2, own.name());
            insert.setString(3, String.join(" ", own.brokers()));
            return insert.executeUpdate();
        }
    }

    public boolean isKnownAt(Connection connection) throws SQLException {
        return !database.query(connection, "select id from #applications where id = " + own.id(), row -> row.getLong(1))
                .isEmpty();
    }

    public long id() {
        return own.id();
    }

    /** SQL for "may send this row", on the outbox under this alias. Rows of schema version 1 name no application. */
    String maySend(String alias) throws SQLException {
        return "(%1$s.application is null or %1$s.application in %2$s)".formatted(alias, list(accepted()));
    }

    /** Whether this application may send the rows of the application with that id. */
    public boolean maySendFor(@Nullable Long application) throws SQLException {
        return application == null || accepted().contains(application);
    }

    private synchronized List<Long> accepted() throws SQLException {
        if (expiry.hasPassed()) {
            accepted = readAccepted();
            expiry = Deadline.in(CACHE_TTL);
        }
        return accepted;
    }

    private List<Long> readAccepted() throws SQLException {
        var all = database.query(
                "select id, name, brokers from #applications",
                row -> new Identity(
                        row.getLong(1),
                        row.getString(2),
                        List.of(row.getString(3).split(" ", -1))));
        boolean takesAll = isWatchdog && all.stream().allMatch(it -> it.maySendFor(all.get(0)));
        var ids = new ArrayList<>(List.of(own.id()));
        for (var other : all) {
            if (takesAll || own.maySendFor(other)) {
                ids.add(other.id());
            } else if (reported.add(other.id())) {
                LOG.warn(
                        "The outbox is shared with {} for the broker {}, whose rows (application = {}) are left to it",
                        requireNonNullElse(other.name(), "an application with no name"),
                        other.brokers(),
                        other.id());
            }
        }
        return ids;
    }

    /** A node's address without the login. Loopback gets the host's name, as it means another broker on each host. */
    private static String address(URI node) {
        String authority =
                String.valueOf(node.getRawAuthority()).replaceFirst(".*@", "").toLowerCase(Locale.ROOT);
        String port =
                authority.matches(".*:[0-9]+") ? "" : "amqps".equalsIgnoreCase(node.getScheme()) ? ":5671" : ":5672";
        String vhost = requireNonNullElse(node.getRawPath(), "").replaceFirst("(?i)^/(%2f)?$", "");
        var loopback = LOOPBACK.matcher(authority + port);
        return (loopback.matches() ? "localhost(" + hostName() + ")" + loopback.group(2) : authority + port) + vhost;
    }

    private static String hostName() {
        try {
            return InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            return "";
        }
    }
}

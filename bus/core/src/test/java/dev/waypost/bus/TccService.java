package dev.waypost.bus;

import static dev.waypost.bus.fixture.TestDatabase.execute;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.waypost.bus.fixture.TestDatabase;
import dev.waypost.bus.internal.input.ErrorChain;
import dev.waypost.bus.internal.store.sql.JdbcTransactions;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The order, stock or payment service of {@link TccKillTest}, called over HTTP. Each order is named after a step. In a
 * service that is to be killed, an order blocks for good at its step, and records that in the table {@code held}.
 */
final class TccService implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TccService.class);

    private final ThreadLocal<String> ending = ThreadLocal.withInitial(() -> "");
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final String name;
    private final boolean toBeKilled;
    private final TestDatabase database;
    private final JdbcTransactions transactions;
    private final HttpServer server;
    private final Bus bus;

    private interface Endpoint {
        void serve(List<String> words) throws Exception;
    }

    /** Runs a service that is to be killed, and prints its port. */
    public static void main(String[] arguments) throws IOException {
        var service = new TccService(arguments[0], arguments[1], URI.create(arguments[2]), arguments[3], true);
        System.out.println(service.port());
    }

    TccService(String name, String url, URI broker, String prefix, boolean toBeKilled) throws IOException {
        this.name = name;
        this.toBeKilled = toBeKilled;
        database = new TestDatabase(url);
        transactions = new JdbcTransactions(database.dataSource());
        bus = Bus.builder()
                .broker(broker)
                .prefix(prefix)
                .dataSource(database.dataSource())
                .transactions(transactions)
                .pollInterval(Duration.ofMillis(50))
                .interceptor(new Interceptor() {
                    @Override
                    public void handle(Delivery<?> delivery, Next next) throws Exception {
                        next.proceed();
                        step(ending.get(), delivery.topic().endsWith("confirm") ? "confirmed" : "cancelled");
                    }
                })
                .build();
        Endpoint endpoint = name.equals("order") ? this::order : participant();
        // So what the initiator has committed or rolled back stays unsent until it is killed.
        if (!(toBeKilled && name.equals("order"))) {
            bus.start();
        }
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> answer(exchange, endpoint));
        server.setExecutor(threads);
        server.start();
    }

    int port() {
        return server.getAddress().getPort();
    }

    /** The words are the order and the ports of stock and payment. */
    private void order(List<String> words) throws Exception {
        String order = words.get(0);
        try {
            bus.inTransaction(connection -> {
                execute(connection, "insert into orders values (?)", order);
                branch("stock", order, words.get(1));
                branch("payment", order, words.get(2));
                if (order.contains("cancel") || order.contains("rolled-back")) {
                    throw new IOException("The customer has changed their mind");
                }
                transactions.current().participant(this, () -> () -> step(order, "committing"));
            });
        } finally {
            step(order, "committed");
            step(order, "rolled-back");
        }
    }

    private void branch(String participant, String order, String port) throws IOException {
        bus.initiator().branch(participant, Duration.ofHours(1), branch -> {
            step(order, "recorded-" + participant);
            if (!call(Integer.parseInt(port), order, branch)) {
                throw new IOException(participant + " has refused");
            }
            step(order, "tried-" + participant);
            return branch;
        });
    }

    /** Each move is a new row, so that orders that are held lock nothing that others need. */
    private Endpoint participant() {
        var guard = bus.guard(
                name,
                String.class,
                (connection, order) -> end(connection, order, "spent", "confirming"),
                (connection, order) -> end(connection, order, "free", "cancelling"));
        return words -> {
            String order = words.get(0);
            step(order, "called");
            guard.reserve(words.get(1), connection -> {
                move(connection, order, "free", "reserved");
                step(order, "trying");
                return order;
            });
            step(order, "tried");
        };
    }

    private void end(Connection connection, String order, String to, String step) throws SQLException {
        ending.set(order);
        move(connection, order, "reserved", to);
        step(order, step);
    }

    /** It checks nothing, so a step that ran twice, or without its try, shows in the sums. */
    private static void move(Connection connection, String order, String from, String to) throws SQLException {
        execute(connection, "insert into ledger values (?, ?, -1), (?, ?, 1)", order, from, order, to);
    }

    private void step(String order, String step) {
        if (toBeKilled && order.equals(step)) {
            database.execute("insert into held values (?)", step);
            new Semaphore(0).acquireUninterruptibly();
        }
    }

    private static void answer(HttpExchange exchange, Endpoint endpoint) throws IOException {
        try (exchange) {
            int status = 204;
            try {
                endpoint.serve(List.of(new String(exchange.getRequestBody().readAllBytes(), UTF_8).split(" ")));
            } catch (Exception refused) {
                LOG.warn("A call is refused: {}", ErrorChain.describe(refused));
                status = 409;
            }
            exchange.sendResponseHeaders(status, -1);
        }
    }

    /** Returns whether the service has agreed, and throws if its process has died. */
    static boolean call(int port, String... words) throws IOException {
        var request = (HttpURLConnection)
                URI.create("http://127.0.0.1:" + port).toURL().openConnection();
        request.setDoOutput(true);
        request.getOutputStream().write(String.join(" ", words).getBytes(UTF_8));
        return request.getResponseCode() == 204;
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
        bus.close();
        database.close();
    }
}

package dev.waypost.bench.careless;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownNotifier;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waypost.bench.BrokerProcess;
import dev.waypost.bench.MinimalAmqpClient;
import dev.waypost.bench.Parallel;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A careless client's sockets, to the virtual host {@code /}. It keeps them open, and records the broker's refusals.
 */
final class ClientSession implements AutoCloseable {
    static final byte[] SMALL_BODY = new byte[10];

    private static final int CONNECT_TIMEOUT_MILLIS = 3000;
    private static final int BARE_BUFFER_BYTES = 4096;
    private static final int MAX_REFUSAL_LENGTH = 300;

    private final BrokerProcess broker;
    private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();
    private final Map<Connection, Socket> socketOf = new ConcurrentHashMap<>();
    private final Queue<ShutdownNotifier> opened = new ConcurrentLinkedQueue<>();

    /** Referenced only so that the garbage collector does not close their sockets. */
    @SuppressWarnings("ModifiedButNotUsed")
    private final Queue<MinimalAmqpClient> bareClients = new ConcurrentLinkedQueue<>();

    private final Queue<String> refusals = new ConcurrentLinkedQueue<>();
    private volatile String remark = "";
    private volatile boolean closed;

    ClientSession(BrokerProcess broker) {
        this.broker = broker;
    }

    Connection connect() throws IOException, TimeoutException {
        return connect(factory -> {});
    }

    Connection connect(Consumer<ConnectionFactory> changes) throws IOException, TimeoutException {
        AtomicReference<Socket> socket = new AtomicReference<>();
        ConnectionFactory factory = broker.newFactory("/");
        factory.setRequestedHeartbeat(0);
        factory.setSocketConfigurator(factory.getSocketConfigurator().andThen(socket::set));
        changes.accept(factory);
        try {
            Connection connection = factory.newConnection();
            socketOf.put(connection, keep(requireNonNull(socket.get())));
            opened.add(connection);
            return connection;
        } catch (IOException failed) {
            if (failed.getCause() instanceof ShutdownSignalException signal) {
                Optional.ofNullable(replyOf(signal)).ifPresent(refusals::add);
            }
            throw failed;
        }
    }

    /** A client that reads only when it is asked to. Its socket closes with the broker. */
    MinimalAmqpClient client() throws IOException {
        MinimalAmqpClient client = new MinimalAmqpClient(broker.uri(), BARE_BUFFER_BYTES);
        bareClients.add(client);
        return client;
    }

    /** Opens a channel on a new connection. */
    Channel channel() throws IOException, TimeoutException {
        return channel(connect());
    }

    Channel channel(Connection connection) throws IOException {
        Channel channel = connection.createChannel();
        opened.add(channel);
        return channel;
    }

    /** Writes raw frames, bypassing the client library, which would complete and flush each message. */
    void write(Connection connection, byte[] frames) throws IOException {
        requireNonNull(socketOf.get(connection)).getOutputStream().write(frames);
    }

    /** Runs the work on this many threads. The others go on when one is refused or disconnected. */
    void inParallel(int count, Parallel.Work work) throws Exception {
        Queue<Exception> failures = new ConcurrentLinkedQueue<>();
        Parallel.run(count, thread -> {
            try {
                work.run(thread);
            } catch (IOException | TimeoutException | ShutdownSignalException ended) {
                failures.add(ended);
            }
        });
        if (!failures.isEmpty()) {
            throw failures.element();
        }
    }

    URI amqpUri() {
        return broker.uri();
    }

    URI httpUri() {
        return URI.create(broker.httpAddress());
    }

    Socket openSocket(URI address) throws IOException {
        Socket socket = keep(new Socket());
        socket.connect(new InetSocketAddress(address.getHost(), address.getPort()), CONNECT_TIMEOUT_MILLIS);
        return socket;
    }

    /** Reads the whole answer. */
    void http(String method, String path, @Nullable Object json) throws IOException {
        var call = (HttpURLConnection) httpUri().resolve(path).toURL().openConnection();
        call.setRequestMethod(method);
        call.setRequestProperty("Authorization", BrokerProcess.GUEST_AUTHORIZATION);
        if (json != null) {
            call.setRequestProperty("Content-Type", "application/json");
            call.setDoOutput(true);
            new ObjectMapper().writeValue(call.getOutputStream(), json);
        }
        if (call.getResponseCode() >= HttpURLConnection.HTTP_BAD_REQUEST) {
            try (InputStream reason = call.getErrorStream()) {
                refusals.add(call.getResponseCode() + " " + new String(reason.readAllBytes(), UTF_8));
            }
            throw new IOException("%s %s was refused".formatted(method, path));
        }
        try (InputStream answer = call.getInputStream()) {
            answer.transferTo(OutputStream.nullOutputStream());
        }
    }

    /** Announces a body of this size, sends its start, and reads nothing. */
    void postAndIgnore(String path, int bodyBytes, String start) throws IOException {
        String request = "POST %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: %s\r\n"
                        .formatted(path, BrokerProcess.GUEST_AUTHORIZATION)
                + "Content-Type: application/json\r\nContent-Length: %d\r\n\r\n".formatted(bodyBytes);
        openSocket(httpUri()).getOutputStream().write((request + start).getBytes(UTF_8));
    }

    /** Adds a detail to the client's line of the report. */
    void setRemark(String text) {
        remark = "; " + text;
    }

    String remark() {
        return remark;
    }

    /** The first refusal for which the broker gave a reason. */
    Optional<String> refusal() {
        return Stream.concat(
                        refusals.stream(),
                        opened.stream().map(ShutdownNotifier::getCloseReason).map(ClientSession::replyOf))
                .filter(Objects::nonNull)
                .findFirst()
                .map(words -> "refused: " + words.substring(0, Math.min(words.length(), MAX_REFUSAL_LENGTH)));
    }

    @Override
    public void close() throws IOException {
        closed = true;
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    private Socket keep(Socket socket) throws IOException {
        sockets.add(socket);
        if (closed) {
            socket.close();
        }
        return socket;
    }

    private static @Nullable String replyOf(@Nullable ShutdownSignalException signal) {
        if (signal == null || signal.isInitiatedByApplication()) {
            return null;
        }
        if (signal.getReason() instanceof AMQP.Channel.Close close) {
            return close.getReplyCode() + " " + close.getReplyText();
        }
        return signal.getReason() instanceof AMQP.Connection.Close close
                ? close.getReplyCode() + " " + close.getReplyText()
                : null;
    }
}

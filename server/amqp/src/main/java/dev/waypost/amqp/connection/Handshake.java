package dev.waypost.amqp.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waypost.amqp.wire.AmqpMethod;
import dev.waypost.amqp.wire.FrameWriter;
import dev.waypost.amqp.wire.MethodReader;
import dev.waypost.engine.api.access.LoginVerifier;
import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.budget.FileDescriptorBudget;
import dev.waypost.engine.api.client.ConnectionOrigin;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.MigrationWrapper;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Opens a connection (start, tune, open), and keeps the values that were negotiated. */
final class Handshake {
    private static final int FRAME_MAX_BEFORE_TUNING = 8192;
    private static final int MIN_FRAME_MAX = 4096;
    private static final int FRAME_MAX = 128 << 10;
    private static final int HEARTBEAT_SECONDS = 60;
    private static final List<String> CAPABILITIES = List.of(
            "publisher_confirms",
            "exchange_exchange_bindings",
            "basic.nack",
            "consumer_cancel_notify",
            "connection.blocked",
            "consumer_priorities",
            "authentication_failure_close",
            "per_consumer_qos",
            "direct_reply_to",
            ExchangeDeclaration.CONTROL,
            MigrationWrapper.HEADER);

    private final AmqpLimits limits;
    private final FrameWriter out;
    private final CommandSubmitter submitter;
    private final SocketTransport transport;
    /** The client's next method, or null while the client has to wait for the broker. */
    private @Nullable AmqpMethod expected;

    private @Nullable SaslCredentials credentials;
    private FieldTable clientCapabilities = FieldTable.EMPTY;
    private FieldTable clientProperties = FieldTable.EMPTY;
    private int frameMax = FRAME_MAX_BEFORE_TUNING;
    private int channelMax;
    private int heartbeatSeconds;

    Handshake(AmqpLimits limits, FrameWriter out, CommandSubmitter submitter, SocketTransport transport) {
        this.transport = transport;
        this.limits = limits;
        this.out = out;
        this.submitter = submitter;
    }

    void start(String version) {
        FieldTable capabilities = FieldTable.EMPTY;
        for (String capability : CAPABILITIES) {
            capabilities = capabilities.with(capability, FieldValue.of(true));
        }
        FieldTable properties = FieldTable.EMPTY
                .with("capabilities", FieldValue.of(capabilities))
                .with("product", "Waypost")
                .with("version", AmqpBackend.RABBITMQ_VERSION)
                .with("waypost.version", version)
                .with("platform", "Java " + Runtime.version().feature());
        out.method(0, AmqpMethod.CONNECTION_START)
                .octet(0)
                .octet(9)
                .longBytes(properties.bytes())
                .longBytes(SaslCredentials.mechanisms(transport.asksForCertificates())
                        .getBytes(UTF_8))
                .longBytes("en_US".getBytes(UTF_8))
                .end();
        expected = AmqpMethod.CONNECTION_START_OK;
    }

    void accept(MethodReader in) {
        if (in.method() != expected) {
            throw ReplyCode.CHANNEL_ERROR.because(
                    "unexpected method " + in.method() + " while the connection is opening");
        }
        expected = null;
        switch (in.method()) {
            case CONNECTION_START_OK -> startOk(in);
            case CONNECTION_TUNE_OK -> tuneOk(in);
            default -> open(in);
        }
    }

    /** Completes with the reason if the login fails. The reason is for the log, and never for the client. */
    CompletableFuture<Optional<String>> authenticate(LoginVerifier loginVerifier, @Nullable User known) {
        return credentials()
                .check(loginVerifier, known, transport.client().getAddress())
                .thenApply(result -> result == LoginVerifier.Result.ACCEPTED
                        ? Optional.empty()
                        : Optional.of(credentials().describe(result)));
    }

    Refusal loginRefusal() {
        return credentials().refusal();
    }

    /** Sends {@code connection.tune}. Call once the user is authenticated. */
    void tune() {
        out.method(0, AmqpMethod.CONNECTION_TUNE)
                .shortNumber(limits.maxChannels())
                .count(FRAME_MAX)
                .shortNumber(HEARTBEAT_SECONDS)
                .end();
        expected = AmqpMethod.CONNECTION_TUNE_OK;
    }

    boolean clientSupports(String capability) {
        return clientCapabilities.isTrue(capability);
    }

    /** The memory of the client's properties, which are kept as long as the connection. */
    int heldBytes() {
        return clientProperties.bytes().length + clientCapabilities.bytes().length;
    }

    int frameMax() {
        return frameMax;
    }

    int channelMax() {
        return channelMax;
    }

    /** 0 if heartbeats are off. */
    int heartbeatSeconds() {
        return heartbeatSeconds;
    }

    private void startOk(MethodReader in) {
        clientProperties = in.table();
        FieldValue capabilities = clientProperties.get("capabilities");
        clientCapabilities = capabilities == null ? FieldTable.EMPTY : capabilities.table();
        String mechanism = in.text();
        credentials = mechanism.equals(SaslCredentials.EXTERNAL) && transport.asksForCertificates()
                ? SaslCredentials.ofCertificate(transport.certificateUser())
                : SaslCredentials.read(mechanism, in.longBytes());
        submitter.submit(new Request.FindUser(credentials.user()), in.method().id());
    }

    private void tuneOk(MethodReader in) {
        channelMax = negotiated("channel_max", in.unsignedShort(), 1, limits.maxChannels());
        frameMax = negotiated("frame_max", in.unsignedInt(), MIN_FRAME_MAX, FRAME_MAX);
        heartbeatSeconds = in.unsignedShort();
        out.setFrameMax(frameMax);
        expected = AmqpMethod.CONNECTION_OPEN;
    }

    private void open(MethodReader in) {
        String virtualHost = in.text();
        if (!transport.lease().use(FileDescriptorBudget.holderOf(virtualHost))) {
            throw ReplyCode.NOT_ALLOWED.because("connection refused: " + FileDescriptorBudget.REFUSAL);
        }
        submitter.submit(
                new Request.Connect(
                        credentials().user(), virtualHost, clientSupports("consumer_cancel_notify"), origin(), false),
                in.method().id());
    }

    private SaslCredentials credentials() {
        return requireNonNull(credentials);
    }

    private ConnectionOrigin origin() {
        InetSocketAddress client = transport.client();
        InetSocketAddress server = transport.server();
        return new ConnectionOrigin(
                "AMQP 0-9-1",
                client.getAddress().getHostAddress(),
                client.getPort(),
                server.getAddress().getHostAddress(),
                server.getPort(),
                transport.isEncrypted(),
                credentials().mechanism(),
                heartbeatSeconds,
                clientProperties);
    }

    private static int negotiated(String name, long value, int min, int max) {
        if (value == 0 || value > max) {
            throw ReplyCode.NOT_ALLOWED.because("negotiated %s = %d%s is higher than the maximum allowed value (%d)"
                    .formatted(name, value, value == 0 ? " (no limit)" : "", max));
        }
        if (value < min) {
            throw ReplyCode.NOT_ALLOWED.because(
                    "negotiated %s = %d is lower than the minimum allowed value (%d)".formatted(name, value, min));
        }
        return (int) value;
    }
}

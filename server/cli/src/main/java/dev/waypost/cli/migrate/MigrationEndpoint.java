package dev.waypost.cli.migrate;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.impl.FrameHandler;
import com.rabbitmq.client.impl.FrameHandlerFactory;
import com.rabbitmq.client.impl.SocketFrameHandlerFactory;
import dev.waypost.cli.api.BrokerCredentials;
import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.Terminal;
import dev.waypost.engine.api.client.ConnectionOrigin;
import dev.waypost.engine.api.message.MigrationWrapper;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** The AMQP connection to the source or the target. Each error becomes one line that names which of the two. */
final class MigrationEndpoint implements AutoCloseable {
    static final int TIMEOUT_MILLIS = 60_000;
    private static final int CONNECT_MILLIS = 10_000;
    private static final int MAX_BODY_BYTES = 512 << 20;

    static {
        // The client would log each failure that is reported here.
        System.setProperty("org.slf4j.simpleLogger.log.com.rabbitmq", "off");
    }

    private final String name;
    private final Connection connection;
    private final Channel channel;

    /** Volatile, since the connection's threads read it. */
    private volatile boolean isWaypost;

    interface Call<T> {
        T on(Channel channel) throws IOException, InterruptedException, TimeoutException;
    }

    interface Action {
        void on(Channel channel) throws IOException;
    }

    /** The URI of the source or the target, and the login there. */
    record Address(URI uri, BrokerCredentials credentials) {
        static Address of(
                String flag, String text, @Nullable String passwordFile, @Nullable String caFile, Terminal terminal) {
            URI uri = BrokerCredentials.address(flag, text, "amqp");
            if (String.valueOf(uri.getRawUserInfo()).contains(":")) {
                throw CommandFailure.usage("%s must hold no password; give %1$s-password-file".formatted(flag));
            }
            return new Address(uri, BrokerCredentials.of(flag, uri.getUserInfo(), passwordFile, caFile, terminal));
        }

        String vhost() {
            return uri.getPath().length() > 1 ? uri.getPath().substring(1) : "/";
        }
    }

    MigrationEndpoint(String role, Address address, Terminal terminal) {
        name = "the %s (%s)".formatted(role, address.uri());
        try {
            connection = factory(address).newConnection("waypost migrate");
            channel = connection.createChannel();
        } catch (IOException | TimeoutException failed) {
            throw failure("connect", failed);
        }
        isWaypost = connection.getServerProperties().get("capabilities") instanceof Map<?, ?> capabilities
                && capabilities.containsKey(MigrationWrapper.HEADER);
        connection.addBlockedListener(
                reason -> terminal.printNote("Publishing is blocked at " + name + ": " + reason), () -> {});
    }

    private ConnectionFactory factory(Address address) {
        var factory = new ConnectionFactory() {
            @Override
            protected synchronized FrameHandlerFactory createFrameHandlerFactory() {
                return new SocketFrameHandlerFactory(
                        CONNECT_MILLIS, getSocketFactory(), getSocketConfigurator(), false) {
                    @Override
                    public FrameHandler create(Socket socket) throws IOException {
                        return new WrappingFrameHandler(socket, frameMax, () -> !isWaypost);
                    }
                };
            }
        };
        // So that the messages that this connection requeues do not count as failed deliveries.
        factory.getClientProperties().put(ConnectionOrigin.INSPECTOR, true);
        factory.setHost(address.uri().getHost());
        factory.setPort(address.uri().getPort());
        factory.setVirtualHost(address.vhost());
        factory.setUsername(address.credentials().user());
        factory.setPassword(address.credentials().password());
        if (address.uri().getScheme().equals("amqps")) {
            factory.setSocketFactory(
                    Objects.requireNonNullElseGet(address.credentials().tls(), SSLSocketFactory::getDefault));
            factory.enableHostnameVerification();
        }
        // After a recovery, a delivery could no longer be acked, and a publish no longer confirmed.
        factory.setAutomaticRecoveryEnabled(false);
        factory.setConnectionTimeout(CONNECT_MILLIS);
        // The login gets half of this, and a busy broker is slow to check a password.
        factory.setHandshakeTimeout(TIMEOUT_MILLIS);
        factory.setChannelRpcTimeout(TIMEOUT_MILLIS);
        factory.setMaxInboundMessageBodySize(MAX_BODY_BYTES);
        return factory;
    }

    /** {@code attempt} describes the call for an error message, such as "read queue 'orders'". */
    <T> T call(String attempt, Call<T> call) {
        try {
            return call.on(channel);
        } catch (IOException | ShutdownSignalException | TimeoutException failed) {
            throw failure(attempt, failed);
        } catch (IllegalArgumentException tooLarge) {
            throw CommandFailure.of("cannot %s at %s: %s".formatted(attempt, name, tooLarge.getMessage()));
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw CommandFailure.of("interrupted");
        }
    }

    void run(String attempt, Action action) {
        call(attempt, open -> {
            action.on(open);
            return true;
        });
    }

    AMQP.Queue.DeclareOk queue(String queue) {
        return call("find queue '" + queue + "'", open -> open.queueDeclarePassive(queue));
    }

    /** Whether it is a Waypost that takes a {@link MigrationWrapper}. */
    boolean isWaypost() {
        return isWaypost;
    }

    boolean hasExchange(String exchange) {
        return refusalOf(spare -> spare.exchangeDeclarePassive(exchange)).isEmpty();
    }

    /** Works even if the main channel has closed. If the connection is lost, the next run removes the exchange. */
    void removeExchange(String exchange) {
        if (connection.isOpen()) {
            refusalOf(spare -> spare.exchangeDelete(exchange));
        }
    }

    /** RabbitMQ names a queue's type when it refuses an argument that is for streams, and delivers nothing. */
    boolean isQuorumQueueOfRabbitMq(String queue) {
        Map<String, Object> forStreams = Map.of("x-stream-offset", "first");
        return !isWaypost
                && refusalOf(spare -> spare.basicConsume(queue, false, forStreams, new DefaultConsumer(spare)))
                        .contains("of queue type rabbit_quorum_queue");
    }

    /** The broker's refusal, or the empty string. It asks on a spare channel, since a refusal closes the channel. */
    private String refusalOf(Action question) {
        Channel spare = call("open a channel", open -> connection.createChannel());
        try {
            question.on(spare);
            spare.abort();
            return "";
        } catch (IOException refused) {
            return String.valueOf(refused.getCause());
        }
    }

    private CommandFailure failure(String attempt, Exception failed) {
        String text = "cannot %s at %s: ".formatted(attempt, name);
        Throwable cause = failed.getCause() instanceof ShutdownSignalException signal ? signal : failed;
        Object reason = cause instanceof ShutdownSignalException signal ? signal.getReason() : null;
        if (reason instanceof AMQP.Channel.Close refusal) {
            boolean isAboutUser = refusal.getReplyText().contains("user_id property");
            return CommandFailure.of(
                    text + refusal.getReplyText() + (isAboutUser ? "; that user needs the tag impersonator" : ""));
        }
        if (reason instanceof AMQP.Connection.Close refusal) {
            return CommandFailure.of(text + refusal.getReplyText());
        }
        if (cause instanceof AuthenticationFailureException) {
            return CommandFailure.of(text + cause.getMessage());
        }
        return new CommandFailure(CommandFailure.Status.UNREACHABLE, text + describeLoss(cause));
    }

    private static String describeLoss(Throwable cause) {
        if (cause instanceof ShutdownSignalException) {
            return "the connection was closed; is the broker running, and is that its AMQP port?";
        }
        return cause instanceof TimeoutException ? "it does not answer" : String.valueOf(cause.getMessage());
    }

    @Override
    public void close() {
        connection.abort(CONNECT_MILLIS);
    }
}

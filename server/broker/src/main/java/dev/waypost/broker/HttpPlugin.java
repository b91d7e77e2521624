package dev.waypost.broker;

import dev.waypost.broker.cluster.ClusterRpc;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * The HTTP API, the console and webhooks. They are in the artifact {@code waypost-http}, found on the class path. One
 * plugin lasts as long as its node, while brokers come and go.
 */
public interface HttpPlugin extends AutoCloseable {
    static Provider provider() throws IOException {
        return ServiceLoader.load(Provider.class, HttpPlugin.class.getClassLoader())
                .findFirst()
                .orElseThrow(
                        () -> new IOException("HTTP and definitions need dev.waypost:waypost-http on the class path"));
    }

    static IOException cannotListen(InetSocketAddress address, Throwable cause) {
        return new IOException(
                "cannot listen on %s:%d: %s".formatted(address.getHostString(), address.getPort(), cause.getMessage()),
                cause);
    }

    /**
     * Starts to listen. Call it once.
     *
     * @param amqpAddress where this node takes AMQP clients
     * @param clients for the gateway; in a cluster, they outlive a leader
     * @param cluster null for a single broker, which has to be {@linkplain #serve served} by then
     * @throws IOException with one line for the user, which fails the start
     */
    void listen(InetSocketAddress amqpAddress, LocalClients clients, @Nullable ClusterRpc cluster) throws IOException;

    /** Runs requests and webhooks on a broker that leads, until it stops. Returns at once. */
    void serve(BrokerContext context);

    /** Null if it serves no HTTP. */
    @Nullable
    InetSocketAddress address();

    /** Null if metrics have no port of their own. */
    @Nullable
    InetSocketAddress metricsAddress();

    /** Takes no further request, and waits up to a second for those under way. May be called again. */
    void stopAccepting();

    /** Stops the plugin's threads. May be called more than once, and without {@link #listen}. */
    @Override
    void close();

    interface Provider {
        HttpPlugin open(BrokerSettings settings, String threadName);

        /** Blocks until the broker has imported the file, or throws one line for the user. */
        void importDefinitions(BrokerContext context, DefinitionsSource file) throws IOException;
    }
}

package dev.waypost.broker;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** The HTTP API, the console and webhooks. They are in the artifact {@code waypost-http}, found on the class path. */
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
     * Imports the definitions and starts to listen. The engine is running by then.
     *
     * @throws IOException with one line for the user, which fails the broker's start
     */
    void serve(BrokerContext context) throws IOException;

    /** Null if it serves no HTTP. */
    @Nullable
    InetSocketAddress address();

    /** Null if metrics have no port of their own. */
    @Nullable
    InetSocketAddress metricsAddress();

    /** Stops the plugin's threads. May be called more than once, and without {@link #serve}. */
    @Override
    void close();

    /** In a cluster, each HTTP port is private and without TLS, and the nodes proxy their clients to it. */
    interface ProxiedAddressLookup {
        InetSocketAddress PRIVATE_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

        /** The real address of the client behind a connection. Null if no node proxied it: it must be refused. */
        @Nullable
        InetSocketAddress clientOf(InetSocketAddress from, int toPort);
    }

    record StaticFile(String type, Map<String, String> headers, ByteBuffer content) {}

    interface Provider {
        /** A static file of the console, for a node that has no leader. Null if the path names no such file. */
        @Nullable
        StaticFile consoleFile(String path) throws IOException;

        HttpPlugin open(HttpSettings settings, @Nullable ProxiedAddressLookup proxiedAddressLookup, String threadName)
                throws IOException;
    }
}

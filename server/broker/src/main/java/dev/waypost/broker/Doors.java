package dev.waypost.broker;

import dev.waypost.amqp.AmqpServer;
import dev.waypost.amqp.connection.Backend;
import dev.waypost.amqp.connection.Encryption;
import dev.waypost.amqp.connection.Visitor;
import dev.waypost.amqp.connection.Visitors;
import dev.waypost.broker.tls.Tls;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A broker's AMQP and HTTP listeners. In a cluster they are on private loopback ports, behind the nodes' proxies. */
final class Doors implements AutoCloseable {
    final AmqpServer amqp;
    private final @Nullable Frontend frontend;
    private final boolean importsDefinitions;

    /** Binds the AMQP port, but accepts no client yet. */
    Doors(BrokerSettings settings, @Nullable Visitors visitors, String threadName) throws IOException {
        amqp = listen(settings, visitors, threadName);
        importsDefinitions = settings.http().definitions() != null;
        try {
            frontend = settings.http().isWanted()
                    ? Frontend.open(settings.http(), visitors == null ? null : clientsOf(visitors), threadName)
                    : null;
        } catch (IOException | RuntimeException failed) {
            amqp.close();
            throw failed;
        }
    }

    /** Starts serving. HTTP is slow to start, so after a failover AMQP waits for it only if it imports definitions. */
    void open(Backstage backstage, Backend backend, boolean isUrgent) throws IOException {
        boolean amqpFirst = isUrgent && !importsDefinitions;
        if (amqpFirst) {
            amqp.serve(backend);
        }
        if (frontend != null) {
            frontend.serve(backstage);
        }
        if (!amqpFirst) {
            amqp.serve(backend);
        }
    }

    @Nullable
    InetSocketAddress httpAddress() {
        return frontend == null ? null : frontend.address();
    }

    @Nullable
    InetSocketAddress metricsAddress() {
        return frontend == null ? null : frontend.metricsAddress();
    }

    /** Closes the AMQP listener and all of HTTP. AMQP connections that are open stay open. */
    void turnAway() {
        amqp.stopAccepting();
        closeFrontend();
    }

    @Override
    public void close() {
        try (amqp) {
            closeFrontend();
        }
    }

    private void closeFrontend() {
        if (frontend != null) {
            frontend.close();
        }
    }

    private static Frontend.Forwarded clientsOf(Visitors visitors) {
        return (from, toPort) -> {
            Visitor visitor = visitors.find(from, toPort);
            return visitor == null ? null : visitor.client();
        };
    }

    private static AmqpServer listen(BrokerSettings settings, @Nullable Visitors visitors, String threadName)
            throws IOException {
        InetSocketAddress address = visitors == null ? settings.amqpAddress() : Frontend.Forwarded.PRIVATE_PORT;
        Tls tls = settings.tls();
        Encryption encryption = tls == null
                ? null
                : new Encryption(tls.engines(), tls.clientAuthorities() != null, tls.namesUsersByCommonName());
        try {
            if (address.isUnresolved()) {
                throw new IOException("no such host");
            }
            return new AmqpServer(address, encryption, visitors, settings.amqp(), threadName + "-network");
        } catch (IOException failure) {
            throw Frontend.cannotListen(address, failure);
        }
    }
}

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

/** A broker's ports. In a cluster they are private ones on loopback, to which the nodes forward their clients. */
final class Doors implements AutoCloseable {
    final AmqpServer amqp;
    private final @Nullable Frontend frontend;
    private final boolean importsDefinitions;

    /** Takes the AMQP port, and accepts nobody yet. */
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

    /** HTTP is the slower to start, so after a failover AMQP clients wait for it only if they need its definitions. */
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

    /** Leaves only the AMQP connections that are open. */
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

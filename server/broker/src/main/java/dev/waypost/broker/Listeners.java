package dev.waypost.broker;

import dev.waypost.amqp.AmqpServer;
import dev.waypost.amqp.connection.AmqpBackend;
import dev.waypost.amqp.connection.AmqpTls;
import dev.waypost.amqp.connection.ProxiedClient;
import dev.waypost.amqp.connection.ProxiedClientLookup;
import dev.waypost.broker.tls.TlsSettings;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A broker's AMQP and HTTP listeners. In a cluster they are on private loopback ports, behind the nodes' proxies. */
final class Listeners implements AutoCloseable {
    final AmqpServer amqp;
    private final @Nullable HttpPlugin httpPlugin;
    private final boolean importsDefinitions;

    /** Binds the AMQP port, but accepts no client yet. */
    Listeners(BrokerSettings settings, @Nullable ProxiedClientLookup proxiedClients, String threadName)
            throws IOException {
        amqp = listen(settings, proxiedClients, threadName);
        HttpSettings http = settings.http();
        importsDefinitions = http.definitions() != null;
        try {
            var lookup = proxiedClients == null ? null : clientsOf(proxiedClients);
            httpPlugin = http.isWanted() ? HttpPlugin.provider().open(http, lookup, threadName) : null;
        } catch (IOException | RuntimeException failed) {
            amqp.close();
            throw failed;
        }
    }

    /** Starts serving. HTTP is slow to start, so after a failover AMQP waits for it only if it imports definitions. */
    void open(BrokerContext context, AmqpBackend backend, boolean isFailover) throws IOException {
        boolean amqpFirst = isFailover && !importsDefinitions;
        if (amqpFirst) {
            amqp.serve(backend);
        }
        if (httpPlugin != null) {
            httpPlugin.serve(context);
        }
        if (!amqpFirst) {
            amqp.serve(backend);
        }
    }

    @Nullable
    InetSocketAddress httpAddress() {
        return httpPlugin == null ? null : httpPlugin.address();
    }

    @Nullable
    InetSocketAddress metricsAddress() {
        return httpPlugin == null ? null : httpPlugin.metricsAddress();
    }

    /** Closes the AMQP listener and all of HTTP. AMQP connections that are open stay open. */
    void stopAccepting() {
        amqp.stopAccepting();
        closeHttp();
    }

    @Override
    public void close() {
        try (amqp) {
            closeHttp();
        }
    }

    private void closeHttp() {
        if (httpPlugin != null) {
            httpPlugin.close();
        }
    }

    private static HttpPlugin.ProxiedAddressLookup clientsOf(ProxiedClientLookup proxiedClients) {
        return (from, toPort) -> {
            ProxiedClient proxied = proxiedClients.find(from, toPort);
            return proxied == null ? null : proxied.client();
        };
    }

    private static AmqpServer listen(
            BrokerSettings settings, @Nullable ProxiedClientLookup proxiedClients, String threadName)
            throws IOException {
        InetSocketAddress address =
                proxiedClients == null ? settings.amqpAddress() : HttpPlugin.ProxiedAddressLookup.PRIVATE_PORT;
        TlsSettings tls = settings.tls();
        AmqpTls encryption = tls == null
                ? null
                : new AmqpTls(tls.engines(), tls.clientAuthorities() != null, tls.namesUsersByCommonName());
        try {
            if (address.isUnresolved()) {
                throw new IOException("no such host");
            }
            return new AmqpServer(address, encryption, proxiedClients, settings.amqp(), threadName + "-network");
        } catch (IOException failure) {
            throw HttpPlugin.cannotListen(address, failure);
        }
    }
}

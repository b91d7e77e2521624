package dev.waypost.broker;

import dev.waypost.amqp.AmqpServer;
import dev.waypost.amqp.connection.AmqpBackend;
import dev.waypost.amqp.connection.AmqpTls;
import dev.waypost.amqp.connection.ProxiedClientLookup;
import dev.waypost.broker.tls.TlsSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A broker's listeners. In a cluster, AMQP is on a private loopback port, and HTTP belongs to the node. */
final class Listeners implements AutoCloseable {
    final AmqpServer amqp;
    private final @Nullable HttpPlugin httpPlugin;

    /** Binds the AMQP port, but accepts no client yet. */
    Listeners(BrokerSettings settings, @Nullable ProxiedClientLookup proxiedClients, String threadName)
            throws IOException {
        amqp = listen(settings, proxiedClients, threadName);
        try {
            httpPlugin = proxiedClients == null && settings.http().isWanted()
                    ? HttpPlugin.provider().open(settings, threadName)
                    : null;
        } catch (IOException | RuntimeException failed) {
            amqp.close();
            throw failed;
        }
    }

    /** Imports the definitions, and starts serving. */
    void open(BrokerContext context, AmqpBackend backend) throws IOException {
        Path definitions = context.settings().http().definitions();
        if (definitions != null) {
            HttpPlugin.provider().importDefinitions(context, definitions);
        }
        if (httpPlugin != null) {
            httpPlugin.serve(context);
            httpPlugin.listen(amqp.address(), context.budgets(), null);
        }
        amqp.serve(backend);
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

    private static AmqpServer listen(
            BrokerSettings settings, @Nullable ProxiedClientLookup proxiedClients, String threadName)
            throws IOException {
        InetSocketAddress address = proxiedClients == null
                ? settings.amqpAddress()
                : new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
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

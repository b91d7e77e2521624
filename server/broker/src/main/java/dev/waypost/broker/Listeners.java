package dev.waypost.broker;

import dev.waypost.amqp.AmqpServer;
import dev.waypost.amqp.connection.AmqpTls;
import dev.waypost.broker.tls.TlsSettings;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** The listeners of a broker that runs alone. In a cluster they belong to the node, which outlives its brokers. */
public final class Listeners implements AutoCloseable {
    final AmqpServer amqp;
    private final @Nullable HttpPlugin httpPlugin;

    /** Binds the AMQP port, but accepts no client yet. */
    Listeners(BrokerSettings settings, String threadName) throws IOException {
        amqp = listenForAmqp(settings, threadName + "-network");
        try {
            httpPlugin = settings.http().isWanted() ? HttpPlugin.provider().open(settings, threadName) : null;
        } catch (IOException | RuntimeException failed) {
            amqp.close();
            throw failed;
        }
    }

    void open(BrokerContext context) throws IOException {
        context.resourceAlarms().whenBlockedChanges(amqp::setBlocked);
        if (httpPlugin != null) {
            httpPlugin.serve(context);
            httpPlugin.listen(amqp.address(), context.clients(), null);
        }
        amqp.serve(context.clients().backend);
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

    /** Binds the port, but accepts no client yet. */
    public static AmqpServer listenForAmqp(BrokerSettings settings, String threadName) throws IOException {
        InetSocketAddress address = settings.amqpAddress();
        TlsSettings tls = settings.tls();
        AmqpTls encryption = tls == null
                ? null
                : new AmqpTls(tls.engines(), tls.clientAuthorities() != null, tls.namesUsersByCommonName());
        try {
            if (address.isUnresolved()) {
                throw new IOException("no such host");
            }
            return new AmqpServer(address, encryption, settings.amqp(), threadName);
        } catch (IOException failure) {
            throw HttpPlugin.cannotListen(address, failure);
        }
    }
}

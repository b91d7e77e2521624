package dev.waypost.broker;

import dev.waypost.broker.cluster.ClusterSettings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** What an application has started: a broker on its own, or a node of a cluster. */
public interface Running {
    static Running node(BrokerSettings broker, ClusterSettings cluster) throws IOException {
        return ServiceLoader.load(NodeProvider.class, Running.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new IOException("a cluster needs dev.waypost:waypost-cluster on the class path"))
                .start(broker, cluster);
    }

    InetSocketAddress amqpAddress();

    @Nullable
    InetSocketAddress httpAddress();

    @Nullable
    InetSocketAddress metricsAddress();

    /** Returns false if it stopped before any client could be served. */
    boolean awaitReady() throws InterruptedException;

    /** Returns the failure that stopped it, if one did. */
    @Nullable
    Throwable awaitStop() throws InterruptedException;

    void stop();

    interface NodeProvider {
        Running start(BrokerSettings broker, ClusterSettings cluster) throws IOException;
    }
}

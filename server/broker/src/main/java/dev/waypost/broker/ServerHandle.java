package dev.waypost.broker;

import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.store.disk.ShardFolders;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** A handle on what {@code Waypost} has started: a single broker, or a node of a cluster. */
public interface ServerHandle {
    static ServerHandle node(BrokerSettings broker, ClusterSettings cluster) throws IOException {
        // Before the node has made the folder its own.
        if (broker.shardCount() > 1 || Files.exists(ShardFolders.of(broker.dataDirectory(), 1))) {
            throw new IOException(ShardGrowth.NOT_IN_A_CLUSTER);
        }
        return ServiceLoader.load(NodeProvider.class, ServerHandle.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new IOException("a cluster needs dev.waypost:waypost-cluster on the class path"))
                .start(broker, cluster);
    }

    InetSocketAddress amqpAddress();

    @Nullable
    InetSocketAddress httpAddress();

    @Nullable
    InetSocketAddress metricsAddress();

    /** Returns false if the server stopped before it could serve a client. */
    boolean awaitReady() throws InterruptedException;

    /** Waits until the server has stopped, and returns the failure that stopped it, or null. */
    @Nullable
    Throwable awaitStop() throws InterruptedException;

    void stop();

    interface NodeProvider {
        ServerHandle start(BrokerSettings broker, ClusterSettings cluster) throws IOException;
    }
}

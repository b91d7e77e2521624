package dev.waypost.cluster;

import dev.waypost.broker.Broker;
import dev.waypost.broker.BrokerSettings;
import dev.waypost.broker.HttpPlugin;
import dev.waypost.cluster.connection.NodeAmqpServer;
import dev.waypost.cluster.replica.LeaderListener;
import dev.waypost.cluster.rpc.RpcLinks;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A node's HTTP, which keeps its ports while leaders change. Tells it who leads, and gives it the broker that does. */
final class NodeHttp implements LeaderListener, AutoCloseable {
    private final @Nullable HttpPlugin plugin;
    private final RpcLinks rpc;

    NodeHttp(BrokerSettings settings, RpcLinks rpc) throws IOException {
        this.plugin = settings.http().isWanted() ? HttpPlugin.provider().open(settings, "waypost-" + rpc.node()) : null;
        this.rpc = rpc;
    }

    /** Returns the settings with the ports that were picked. */
    BrokerSettings listen(BrokerSettings wanted, NodeAmqpServer amqp) throws IOException {
        if (plugin == null) {
            return wanted.at(amqp.address(), null, null);
        }
        plugin.listen(amqp.address(), amqp.localClients(), rpc);
        return wanted.at(amqp.address(), plugin.address(), plugin.metricsAddress());
    }

    void stopAccepting() {
        if (plugin != null) {
            plugin.stopAccepting();
        }
    }

    @Override
    public void onLeaderChanged(@Nullable String leader) {
        rpc.onLeaderChanged();
    }

    @Override
    public void onStartedLeading(Broker broker) {
        if (plugin != null) {
            plugin.serve(broker.context());
        }
    }

    @Override
    public void close() {
        if (plugin != null) {
            plugin.close();
        }
    }
}

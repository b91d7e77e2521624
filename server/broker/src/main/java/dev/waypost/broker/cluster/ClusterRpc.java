package dev.waypost.broker.cluster;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Calls between the nodes of a cluster, which carries their bytes and does not read them. Usable from any thread. */
public interface ClusterRpc {
    /** This node's name. */
    String node();

    /** Null if this node knows none, or is the leader but takes no clients yet. */
    @Nullable
    String leader();

    default boolean isLeader() {
        return node().equals(leader());
    }

    /** Empty while there is a leader. */
    PeerReachability reachability();

    /** Fails if there is no leader to reach. The stream's calls fail soon after that node is no longer the leader. */
    CompletableFuture<RpcStream> openToLeader(String service);

    /**
     * Makes one call to any node. Fails with a {@link ConnectException} only if there is no such node, or its port
     * refuses.
     */
    CompletableFuture<Decoder> call(String node, String service, Encoder request, Duration timeout);

    /** Has a new handler answer each stream that another node opens to the service. */
    void serve(String service, Supplier<RpcStream.Handler> handlers);
}

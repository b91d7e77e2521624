package dev.waypost.cluster.rpc;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waypost.broker.cluster.ClusterRpc;
import dev.waypost.broker.cluster.PeerReachability;
import dev.waypost.broker.cluster.RpcStream;
import dev.waypost.cluster.peer.LinkPurpose;
import dev.waypost.cluster.peer.PeerCall;
import dev.waypost.cluster.peer.PeerConnector;
import dev.waypost.store.codec.Encoder;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps this node's link to the leader for calls, and answers the links of other nodes. */
@SuppressWarnings("FutureReturnValueIgnored") // Each failure ends in a closed link.
public final class RpcLinks implements ClusterRpc {
    /** A leader that only hands over still has answers on their way. One that is frozen or cut off never answers. */
    private static final long FORMER_LEADER_GRACE_MILLIS = 200;

    private final String node;
    private final PeerConnector connector;
    private final Supplier<@Nullable String> leader;
    private final Supplier<PeerReachability> reachability;
    private final Map<String, Supplier<RpcStream.Handler>> services = new ConcurrentHashMap<>();
    private final Map<String, CompletableFuture<RpcClient>> clients = new ConcurrentHashMap<>();

    public RpcLinks(
            String node,
            PeerConnector connector,
            Supplier<@Nullable String> leader,
            Supplier<PeerReachability> reachability) {
        this.node = node;
        this.connector = connector;
        this.leader = leader;
        this.reachability = reachability;
        connector.serve(LinkPurpose.RPC, this::accept);
    }

    @Override
    public String node() {
        return node;
    }

    @Override
    public @Nullable String leader() {
        return leader.get();
    }

    @Override
    public PeerReachability reachability() {
        return reachability.get();
    }

    @Override
    public CompletableFuture<RpcStream> openToLeader(String service) {
        String to = leader();
        if (to == null) {
            return failedFuture(new IOException("there is no leader"));
        }
        CompletableFuture<RpcClient> fresh = new CompletableFuture<>();
        CompletableFuture<RpcClient> client = clients.putIfAbsent(to, fresh);
        if (client == null) {
            client = fresh;
            connect(to, fresh);
        }
        return client.thenApply(connected -> connected.open(service));
    }

    @Override
    public void serve(String service, Supplier<RpcStream.Handler> handlers) {
        services.put(service, handlers);
    }

    /** Call it whenever the leader has changed or is lost. */
    public void onLeaderChanged() {
        CompletableFuture.delayedExecutor(FORMER_LEADER_GRACE_MILLIS, MILLISECONDS, Runnable::run)
                .execute(() -> clients.forEach((to, client) -> {
                    if (!to.equals(leader())) {
                        client.completeExceptionally(new IOException(to + " no longer leads"));
                        client.thenAccept(RpcClient::close);
                    }
                }));
    }

    private void connect(String to, CompletableFuture<RpcClient> wanted) {
        wanted.whenComplete((client, failure) -> {
            if (failure != null) {
                clients.remove(to, wanted);
            }
        });
        connector.callAsync(to, LinkPurpose.RPC, new Encoder()).whenComplete((reply, failure) -> {
            if (failure != null) {
                wanted.completeExceptionally(failure);
                return;
            }
            RpcClient client = new RpcClient(reply.link());
            reply.link().whenClosed(() -> clients.remove(to, wanted));
            reply.link().receiveWith(client);
            if (!wanted.complete(client)) {
                client.close();
            }
        });
    }

    private void accept(PeerCall call) {
        if (call.isFromMember()) {
            call.answer(new Encoder());
            call.link().receiveWith(new RpcServer(call.link(), services));
        } else {
            call.refuse("only a member may call");
        }
    }
}

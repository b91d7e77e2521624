package dev.waypost.cluster.rpc;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waypost.broker.cluster.ClusterRpc;
import dev.waypost.broker.cluster.PeerReachability;
import dev.waypost.broker.cluster.RpcStream;
import dev.waypost.cluster.peer.LinkPurpose;
import dev.waypost.cluster.peer.PeerCall;
import dev.waypost.cluster.peer.PeerConnector;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.net.ConnectException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps this node's links for calls, and answers the links of other nodes. */
@SuppressWarnings("FutureReturnValueIgnored") // Each failure ends in a closed link.
public final class RpcLinks implements ClusterRpc {
    /** A leader that only hands over still has answers on their way. One that is frozen or cut off never answers. */
    private static final long FORMER_LEADER_GRACE_MILLIS = 200;

    private final String node;
    private final PeerConnector connector;
    private final Supplier<@Nullable String> leader;
    private final Supplier<PeerReachability> reachability;
    private final Map<String, Supplier<RpcStream.Handler>> services = new ConcurrentHashMap<>();
    private final Map<String, CompletableFuture<RpcClient>> toLeaders = new ConcurrentHashMap<>();

    /** Apart from those to leaders, since a change of leader does not end these. */
    private final Map<String, CompletableFuture<RpcClient>> toAnyNodes = new ConcurrentHashMap<>();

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
        return open(leader(), service);
    }

    /** As {@link #openToLeader}, for a leader that this node's clients may not use yet. */
    public CompletableFuture<RpcStream> open(@Nullable String to, String service) {
        return to == null
                ? failedFuture(new ConnectException("there is no leader"))
                : clientFor(to, toLeaders).thenApply(client -> client.open(service));
    }

    @Override
    public CompletableFuture<Decoder> call(String to, String service, Encoder request, Duration timeout) {
        return clientFor(to, toAnyNodes).thenCompose(client -> {
            RpcStream stream = client.open(service);
            return stream.call(request)
                    .orTimeout(timeout.toMillis(), MILLISECONDS)
                    .whenComplete((answer, failure) -> {
                        stream.close();
                        if (failure instanceof TimeoutException) {
                            client.close();
                        }
                    });
        });
    }

    @Override
    public void serve(String service, Supplier<RpcStream.Handler> handlers) {
        services.put(service, handlers);
    }

    /** Call it whenever the leader has changed or is lost. */
    public void onLeaderChanged() {
        CompletableFuture.delayedExecutor(FORMER_LEADER_GRACE_MILLIS, MILLISECONDS, Runnable::run)
                .execute(() -> toLeaders.forEach((to, client) -> {
                    if (!to.equals(leader())) {
                        client.completeExceptionally(new ConnectException(to + " no longer leads"));
                        client.thenAccept(RpcClient::close);
                    }
                }));
    }

    private CompletableFuture<RpcClient> clientFor(String to, Map<String, CompletableFuture<RpcClient>> clients) {
        CompletableFuture<RpcClient> wanted = new CompletableFuture<>();
        CompletableFuture<RpcClient> known = clients.putIfAbsent(to, wanted);
        if (known != null) {
            return known;
        }
        wanted.whenComplete((client, failure) -> {
            if (failure != null) {
                clients.remove(to, wanted);
            }
        });
        connector.callAsync(to, LinkPurpose.RPC, new Encoder()).whenComplete((reply, failure) -> {
            if (failure != null) {
                wanted.completeExceptionally(
                        isNotRunning(to, failure) ? new ConnectException(failure.getMessage()) : failure);
                return;
            }
            RpcClient client = new RpcClient(reply.link());
            reply.link().whenClosed(() -> clients.remove(to, wanted));
            reply.link().receiveWith(client);
            if (!wanted.complete(client)) {
                client.close();
            }
        });
        return wanted;
    }

    /** A node that is silent, or whose name does not resolve, may well be running. */
    private boolean isNotRunning(String to, Throwable failure) {
        return connector.addresses().find(to) == null
                || Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                        .anyMatch(ConnectException.class::isInstance);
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

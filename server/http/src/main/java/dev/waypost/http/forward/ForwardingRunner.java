package dev.waypost.http.forward;

import static java.util.concurrent.CompletableFuture.failedFuture;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.waypost.broker.cluster.ClusterRpc;
import dev.waypost.broker.cluster.PeerReachability;
import dev.waypost.engine.api.budget.WorkMemory;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.json.Json;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import dev.waypost.http.server.ReplyStreams;
import dev.waypost.http.server.RouteCall;
import dev.waypost.http.server.RouteRunner;
import dev.waypost.http.server.WebThreads;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Takes a node's requests to whichever node leads, and waits for one during an election. A request whose leader is lost
 * goes to the next, unless it may have taken effect already and is not idempotent.
 */
public final class ForwardingRunner implements RouteRunner {
    private static final long MAX_WAIT_MILLIS = 5000;
    private static final long MIN_RETRY_MILLIS = 5;
    private static final int MAX_STARTS = 3;
    private static final String NO_LEADER =
            "this node cannot reach a leader: it is in a minority, is catching up, or an election is under way";

    private final ClusterRpc cluster;
    private final RouteRunner local;
    private final RouteRunner asLeader;
    private final RouteRunner remote;
    private final WebThreads threads;

    public ForwardingRunner(ClusterRpc cluster, EngineAccess engine, RouteRunner local, WebThreads threads) {
        this.cluster = cluster;
        this.local = local;
        this.asLeader = new LeaderRunner(cluster, engine, local);
        this.remote = new RemoteRunner(cluster);
        this.threads = threads;
    }

    /** Answers the requests that other nodes forward to this one. */
    public void serveOtherNodes(List<HttpRoute> routes, WorkMemory memory, ReplyStreams streams) {
        var server = new ForwardedRequest.Server(
                routes.stream().collect(Collectors.toMap(HttpRoute::toString, route -> route)),
                asLeader,
                memory,
                streams,
                threads.vertx());
        cluster.serve(ForwardingCodec.SERVICE, () -> new ForwardedRequest(server));
    }

    @Override
    public CompletableFuture<Void> authorize(RouteCall call) {
        return new Attempts<>(call, leader -> leader.authorize(call)).next();
    }

    @Override
    public CompletableFuture<Reply> handle(RouteCall call) {
        if (call.route().is(HttpRoute.Trait.ON_NODE)) {
            return local.handle(call);
        }
        Attempts<Reply> attempts = new Attempts<>(call, leader -> leader.handle(call));
        CompletableFuture<Reply> outcome = attempts.next();
        return outcome.handle((reply, failure) -> failure == null && reply.status() < 400)
                // A lost attempt may be the cause of an error, such as that the queue to be created exists already.
                .thenCompose(succeeded -> succeeded || !attempts.mayHaveWritten()
                        ? outcome
                        : failedFuture(HttpError.outcomeUnknown("the leader was lost before it answered")));
    }

    /** Nobody can log in without a leader, so anyone may read this: it has the nodes' names, not their addresses. */
    private HttpError noLeader(HttpRoute route) {
        PeerReachability peers = cluster.reachability();
        String reason = peers.unreachable().isEmpty()
                ? NO_LEADER
                : "%s. Node %s cannot reach %s"
                        .formatted(NO_LEADER, cluster.node(), String.join(", ", peers.unreachable()));
        HttpError error = new HttpError(503, "no_leader", reason)
                .with("node", TextNode.valueOf(cluster.node()))
                .with("reachable", Json.texts(peers.reachable()))
                .with("unreachable", Json.texts(peers.unreachable()));
        return route.is(HttpRoute.Trait.PROBE) ? error.with("status", TextNode.valueOf("failed")) : error;
    }

    /** The attempts at one step of a request. Each begins when the one before has ended. */
    private final class Attempts<T> {
        private final RouteCall call;
        private final Function<RouteRunner, CompletableFuture<T>> step;
        private int lostStarts;
        private @Nullable Long waitingSinceNanos;

        Attempts(RouteCall call, Function<RouteRunner, CompletableFuture<T>> step) {
            this.call = call;
            this.step = step;
        }

        boolean mayHaveWritten() {
            return lostStarts > 0 && !call.route().method().equals("GET");
        }

        CompletableFuture<T> next() {
            return step.apply(cluster.isLeader() ? asLeader : remote).exceptionallyCompose(failure -> {
                NoLeaderException lost = NoLeaderException.in(failure);
                return lost == null ? failedFuture(failure) : retryAfter(lost);
            });
        }

        private CompletableFuture<T> retryAfter(NoLeaderException lost) {
            HttpRoute route = call.route();
            lostStarts += lost.mayHaveRun() ? 1 : 0;
            long nowNanos = System.nanoTime();
            if (waitingSinceNanos == null || lost.mayHaveRun()) {
                waitingSinceNanos = nowNanos;
            }
            long waitedMillis = TimeUnit.NANOSECONDS.toMillis(nowNanos - waitingSinceNanos);

            if (lostStarts >= (route.isIdempotent() ? MAX_STARTS : 1)
                    || (route.is(HttpRoute.Trait.PROBE) && cluster.leader() == null)
                    || waitedMillis >= MAX_WAIT_MILLIS
                    || call.disconnected().isDone()) {
                return failedFuture(noLeader(route));
            }
            // The pauses grow with the wait, so that thousands of requests can wait, and none is late by much.
            CompletableFuture<Long> due = new CompletableFuture<>();
            threads.vertx().setTimer(Math.max(MIN_RETRY_MILLIS, waitedMillis / 8), due::complete);
            return due.thenCompose(timer -> next());
        }
    }
}

package dev.waypost.http.forward;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.waypost.broker.cluster.ClusterRpc;
import dev.waypost.broker.cluster.PeerReachability;
import dev.waypost.broker.cluster.RpcStream;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** A follower's view of a cluster whose leader is in the same JVM, and can be lost at any moment. */
final class InMemoryRpc implements ClusterRpc {
    final Semaphore openAttempts = new Semaphore(0);
    volatile String leader = "b";
    private final Set<Stream> open = ConcurrentHashMap.newKeySet();
    private volatile Supplier<RpcStream.Handler> handlers;

    void breakLink() {
        List.copyOf(open).forEach(Stream::close);
    }

    int openStreams() {
        return open.size();
    }

    @Override
    public String node() {
        return "a";
    }

    @Override
    public String leader() {
        return leader;
    }

    @Override
    public PeerReachability reachability() {
        return new PeerReachability(List.of("c"), List.of("b"));
    }

    @Override
    public CompletableFuture<RpcStream> openToLeader(String service) {
        boolean hasLeader = leader != null;
        openAttempts.release();
        return hasLeader ? completedFuture(new Stream()) : failedFuture(new ConnectException());
    }

    @Override
    public CompletableFuture<Decoder> call(String node, String service, Encoder request, Duration timeout) {
        return failedFuture(new ConnectException());
    }

    @Override
    public void serve(String service, Supplier<RpcStream.Handler> ofLeader) {
        handlers = ofLeader;
    }

    private final class Stream implements RpcStream {
        private final RpcStream.Handler handler = handlers.get();
        private final CompletableFuture<Encoder> closed = new CompletableFuture<>();

        Stream() {
            open.add(this);
        }

        @Override
        public CompletableFuture<Decoder> call(Encoder request) {
            return closed.applyToEither(
                    handler.answer(new Decoder(request.toByteArray())), answer -> new Decoder(answer.toByteArray()));
        }

        @Override
        public void close() {
            if (open.remove(this)) {
                closed.completeExceptionally(new IOException("the link is lost"));
                handler.onClosed();
            }
        }
    }
}

package dev.waypost.cluster.rpc;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.waypost.broker.cluster.RpcStream;
import dev.waypost.cluster.peer.PeerLink;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** The answering end of an {@link RpcClient}'s link. Owned by the link's thread. */
final class RpcServer implements PeerLink.Receiver {
    private final PeerLink link;
    private final Map<String, Supplier<RpcStream.Handler>> services;
    private final Map<Long, RpcStream.Handler> streams = new HashMap<>();

    RpcServer(PeerLink link, Map<String, Supplier<RpcStream.Handler>> services) {
        this.link = link;
        this.services = services;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // A failure goes to the caller.
    public void onFrame(byte[] frame) {
        Decoder in = new Decoder(frame);
        long id = in.number();
        if (!in.hasMore()) {
            Optional.ofNullable(streams.remove(id)).ifPresent(RpcStream.Handler::onClosed);
            return;
        }
        String service = in.text();
        completedFuture(in)
                .thenCompose(streams.computeIfAbsent(id, first -> newHandler(service))::answer)
                .thenAccept(answer -> link.send(head(id, true).toByteArray(), answer.toByteArray()))
                .exceptionally(failure -> {
                    link.send(head(id, false).text(failure.toString()).toByteArray());
                    return null;
                });
    }

    @Override
    public void onClosed(IOException cause) {
        streams.values().forEach(RpcStream.Handler::onClosed);
        streams.clear();
    }

    private RpcStream.Handler newHandler(String service) {
        Supplier<RpcStream.Handler> handlers = services.get(service);
        return handlers == null ? request -> failedFuture(new IOException("it serves no " + service)) : handlers.get();
    }

    private static Encoder head(long id, boolean isAnswered) {
        return new Encoder().number(id).flag(isAnswered);
    }
}

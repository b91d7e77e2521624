package dev.waypost.cluster.rpc;

import dev.waypost.broker.cluster.RpcStream;
import dev.waypost.cluster.peer.PeerLink;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The calling end of a link. A frame has a stream's id and, unless it closes the stream, a service and a request. Its
 * state belongs to the link's thread, which also sends every frame, so that a close never overtakes a call.
 */
final class RpcClient implements PeerLink.Receiver {
    private final PeerLink link;
    private final AtomicLong streamIds = new AtomicLong();
    private final Map<Long, CompletableFuture<Decoder>> unanswered = new HashMap<>();

    RpcClient(PeerLink link) {
        this.link = link;
    }

    RpcStream open(String service) {
        return new OpenStream(service);
    }

    void close() {
        link.close();
    }

    @Override
    public void onFrame(byte[] frame) {
        Decoder in = new Decoder(frame);
        CompletableFuture<Decoder> answer = unanswered.remove(in.number());
        if (answer == null) {
            return;
        }
        if (in.flag()) {
            answer.complete(in);
        } else {
            answer.completeExceptionally(new IOException(in.text()));
        }
    }

    @Override
    public void onClosed(IOException cause) {
        List<CompletableFuture<Decoder>> lost = List.copyOf(unanswered.values());
        unanswered.clear();
        lost.forEach(answer -> answer.completeExceptionally(cause));
    }

    private final class OpenStream implements RpcStream {
        private final long id = streamIds.incrementAndGet();
        private final String service;
        private boolean isClosed;

        OpenStream(String service) {
            this.service = service;
        }

        @Override
        public CompletableFuture<Decoder> call(Encoder request) {
            byte[] content = request.toByteArray();
            CompletableFuture<Decoder> answer = new CompletableFuture<>();
            link.loop().execute(() -> {
                if (isClosed || !link.isOpen()) {
                    answer.completeExceptionally(new IOException("the stream is closed"));
                } else {
                    unanswered.put(id, answer);
                    link.send(new Encoder().number(id).text(service).toByteArray(), content);
                }
            });
            return answer;
        }

        @Override
        public void close() {
            link.loop().execute(() -> {
                if (!isClosed) {
                    isClosed = true;
                    link.send(new Encoder().number(id).toByteArray());
                    Optional.ofNullable(unanswered.remove(id))
                            .ifPresent(answer -> answer.completeExceptionally(new IOException("the stream is closed")));
                }
            });
        }
    }
}

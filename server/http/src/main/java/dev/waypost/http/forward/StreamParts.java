package dev.waypost.http.forward;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waypost.http.route.Reply;
import dev.waypost.http.server.ReplyStreams;
import dev.waypost.http.server.WebLimits;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/** Writes a streamed reply for another node, which asks for one part after the other. */
final class StreamParts implements AutoCloseable {
    /** The other node gives up on a slow client by itself, so this ends only the streams of a node that is frozen. */
    private static final Duration TIMEOUT = WebLimits.DEFAULT.idleTimeout().multipliedBy(2);

    private final BlockingQueue<CompletableFuture<byte[]>> wanted = new LinkedBlockingQueue<>();
    private final CompletableFuture<byte[]> end;
    private volatile CompletableFuture<byte[]> latest = new CompletableFuture<>();

    @SuppressWarnings("FutureReturnValueIgnored") // The failure goes to the part that is wanted.
    StreamParts(ReplyStreams streams, @Nullable String host, Reply.Streamed body) {
        end = streams.start(host, body, this::handOver).thenApply(written -> new byte[0]);
        end.whenComplete((empty, failure) -> endPart(latest));
    }

    /** An empty part is the last. */
    CompletableFuture<byte[]> next() {
        CompletableFuture<byte[]> part = new CompletableFuture<>();
        latest = part;
        wanted.add(part);
        if (end.isDone()) {
            endPart(part);
        }
        return part;
    }

    @Override
    public void close() {
        latest.complete(new byte[0]);
        wanted.add(latest);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The failure goes to the part.
    private void endPart(CompletableFuture<byte[]> part) {
        end.whenComplete((empty, failure) -> {
            if (failure == null) {
                part.complete(empty);
            } else {
                part.completeExceptionally(failure);
            }
        });
    }

    private void handOver(byte[] bytes) throws IOException {
        try {
            CompletableFuture<byte[]> part = wanted.poll(TIMEOUT.toMillis(), MILLISECONDS);
            if (part == null || !part.complete(bytes)) {
                throw new IOException("the client has gone");
            }
        } catch (InterruptedException stopping) {
            throw new InterruptedIOException("the broker has stopped");
        }
    }
}

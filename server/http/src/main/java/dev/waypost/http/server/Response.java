package dev.waypost.http.server;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waypost.engine.field.Printable;
import dev.waypost.engine.field.Wire;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.Reply;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes one reply, with the headers that every reply has. Owned by the event loop. */
final class Response {
    private static final Logger LOG = LoggerFactory.getLogger(Response.class);
    private static final int PART_BYTES = 128 * 1024;

    private final HttpServerRequest request;
    private final HttpServerResponse response;
    private final WebServer.Shared shared;
    private final HttpSocket socket;
    private final Context loop;
    private final CompletableFuture<Void> gone = new CompletableFuture<>();

    Response(HttpServerRequest request, WebServer.Shared shared) {
        this.request = request;
        this.shared = shared;
        socket = HttpSocket.of(request.connection());
        loop = shared.threads().vertx().getOrCreateContext();
        response =
                request.response().closeHandler(closed -> gone.complete(null)).exceptionHandler(Connections::lost);
    }

    CompletableFuture<Void> gone() {
        return gone;
    }

    void refuseMalformed() {
        Throwable cause = request.decoderResult().cause();
        HttpError error = HttpError.badRequest("this is not an HTTP request");
        if (cause instanceof TooLongHttpLineException || cause instanceof TooLongHttpHeaderException) {
            error = new HttpError(
                    cause instanceof TooLongHttpLineException ? 414 : 431,
                    "too_large",
                    String.valueOf(cause.getMessage()));
        }
        send(error.reply().withHeader("Connection", "close"));
        request.connection().close();
    }

    void send(Reply reply) {
        shared.connections().clientsTurn(request.connection());
        if (reply.body() instanceof Reply.Streamed streamed) {
            stream(reply, streamed);
        } else if (reply.serialized().body() instanceof Reply.Bytes bytes) {
            send(reply, bytes.content());
        }
    }

    private void send(Reply reply, ByteBuffer content) {
        if (content.remaining() > socket.memory().maxTakeBytes()) {
            send(HttpError.unavailable("the answer has %d bytes, too many for max-work-memory %d"
                            .formatted(content.remaining(), socket.memory().limitBytes()))
                    .reply());
            return;
        }
        socket.holdReply(content.remaining());
        writeHead(reply);
        response.putHeader("Content-Length", String.valueOf(content.remaining()));
        writeRest(content.duplicate());
    }

    private void writeHead(Reply reply) {
        response.setStatusCode(reply.status());
        StandardHeaders.ALL.forEach(response::putHeader);
        reply.headers().forEach(response::putHeader);
    }

    /** Writes in parts, so that the idle timeout tells a slow reader of a large reply from one that has stopped. */
    private void writeRest(ByteBuffer rest) {
        Buffer part = Buffer.buffer(Wire.copy(Wire.take(rest, Math.min(rest.remaining(), PART_BYTES))));
        write(part).onSuccess(written -> {
            if (rest.hasRemaining()) {
                loop.runOnContext(next -> writeRest(rest));
            } else {
                end();
            }
        });
    }

    private Future<Void> write(Buffer part) {
        shared.connections().clientsTurn(request.connection());
        return response.write(part).onFailure(cause -> gone.complete(null));
    }

    /** Only once all is written, or a client that pipelines requests and reads nothing would fill the heap. */
    private void end() {
        shared.connections().clientsTurn(request.connection());
        socket.answered();
        response.end().onFailure(cause -> gone.complete(null));
    }

    private void stream(Reply reply, Reply.Streamed body) {
        String host = socket.virtualHost();
        if (!shared.streams().tryTake(host)) {
            send(HttpError.unavailable("%d downloads are under way; try again"
                            .formatted(shared.limits().maxStreams()))
                    .reply());
            return;
        }
        socket.holdReply(2 * PART_BYTES);
        writeHead(reply);
        response.setChunked(true);
        shared.connections().serversTurn(request.connection());
        shared.threads().streams().execute(() -> {
            try {
                OutputStream out = new BufferedOutputStream(new Parts(), PART_BYTES);
                body.writeTo(out);
                out.flush();
                loop.runOnContext(nothing -> end());
            } catch (IOException | RuntimeException failure) {
                if (!gone.isDone()) {
                    LOG.warn("The reply to {} broke off", Printable.quote(request.path()), failure);
                    loop.runOnContext(nothing -> Connections.cut(request.connection()));
                }
            } finally {
                shared.streams().release(host);
            }
        });
    }

    /** Hands each part to the event loop, and waits until the socket has taken it. */
    private final class Parts extends OutputStream {
        private volatile CompletableFuture<Void> written = completedFuture(null);

        @SuppressWarnings("FutureReturnValueIgnored") // It only wakes the writer.
        Parts() {
            gone.thenRun(() -> written.complete(null));
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            for (int done = 0; done < length; done += PART_BYTES) {
                int size = Math.min(PART_BYTES, length - done);
                Buffer part = Buffer.buffer(size).appendBytes(bytes, offset + done, size);
                CompletableFuture<Void> taken = new CompletableFuture<>();
                written = taken;
                if (gone.isDone()) {
                    throw new IOException("the client has gone");
                }
                loop.runOnContext(nothing -> Response.this.write(part).onSuccess(sent -> {
                    shared.connections().serversTurn(request.connection());
                    taken.complete(null);
                }));
                taken.join();
            }
        }
    }
}

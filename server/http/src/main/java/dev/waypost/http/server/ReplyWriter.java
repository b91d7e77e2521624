package dev.waypost.http.server;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waypost.engine.api.message.LogText;
import dev.waypost.engine.api.message.WireStrings;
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
final class ReplyWriter {
    private static final Logger LOG = LoggerFactory.getLogger(ReplyWriter.class);
    private static final int PART_BYTES = 128 * 1024;

    private final HttpServerRequest request;
    private final HttpServerResponse response;
    private final WebServer.ServerContext server;
    private final SocketResources socket;
    private final Context loop;
    private final CompletableFuture<Void> disconnected = new CompletableFuture<>();

    ReplyWriter(HttpServerRequest request, WebServer.ServerContext server) {
        this.request = request;
        this.server = server;
        socket = SocketResources.of(request.connection());
        loop = server.threads().vertx().getOrCreateContext();
        response = request.response()
                .closeHandler(closed -> disconnected.complete(null))
                .exceptionHandler(HttpConnections::logFailure);
    }

    CompletableFuture<Void> disconnected() {
        return disconnected;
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
        server.connections().startIdleTimer(request.connection());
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
        socket.chargeReply(content.remaining());
        writeHead(reply);
        response.putHeader("Content-Length", String.valueOf(content.remaining()));
        writeRest(content.duplicate());
    }

    private void writeHead(Reply reply) {
        response.setStatusCode(reply.status());
        Reply.STANDARD_HEADERS.forEach(response::putHeader);
        reply.headers().forEach(response::putHeader);
    }

    /** Writes in parts, so that the idle timeout tells a slow reader of a large reply from one that has stopped. */
    private void writeRest(ByteBuffer rest) {
        Buffer part = Buffer.buffer(WireStrings.copy(WireStrings.take(rest, Math.min(rest.remaining(), PART_BYTES))));
        write(part).onSuccess(written -> {
            if (rest.hasRemaining()) {
                loop.runOnContext(next -> writeRest(rest));
            } else {
                end();
            }
        });
    }

    private Future<Void> write(Buffer part) {
        server.connections().startIdleTimer(request.connection());
        return response.write(part).onFailure(cause -> disconnected.complete(null));
    }

    /** Only once all is written, or a client that pipelines requests and reads nothing would fill the heap. */
    private void end() {
        server.connections().startIdleTimer(request.connection());
        socket.markIdle();
        response.end().onFailure(cause -> disconnected.complete(null));
    }

    private void stream(Reply reply, Reply.Streamed body) {
        String host = socket.virtualHost();
        if (!server.streams().tryTake(host)) {
            send(HttpError.unavailable("%d downloads are under way; try again"
                            .formatted(server.limits().maxStreams()))
                    .reply());
            return;
        }
        socket.chargeReply(2 * PART_BYTES);
        writeHead(reply);
        response.setChunked(true);
        server.connections().stopIdleTimer(request.connection());
        server.threads().streams().execute(() -> {
            try {
                OutputStream out = new BufferedOutputStream(new BlockingOutput(), PART_BYTES);
                body.writeTo(out);
                out.flush();
                loop.runOnContext(nothing -> end());
            } catch (IOException | RuntimeException failure) {
                if (!disconnected.isDone()) {
                    LOG.warn("The reply to {} broke off", LogText.quote(request.path()), failure);
                    loop.runOnContext(nothing -> HttpConnections.abort(request.connection()));
                }
            } finally {
                server.streams().release(host);
            }
        });
    }

    /** Hands each part to the event loop, and waits until the socket has taken it. */
    private final class BlockingOutput extends OutputStream {
        private volatile CompletableFuture<Void> written = completedFuture(null);

        @SuppressWarnings("FutureReturnValueIgnored") // It only wakes the writer.
        BlockingOutput() {
            disconnected.thenRun(() -> written.complete(null));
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
                if (disconnected.isDone()) {
                    throw new IOException("the client has gone");
                }
                loop.runOnContext(nothing -> ReplyWriter.this.write(part).onSuccess(sent -> {
                    server.connections().stopIdleTimer(request.connection());
                    taken.complete(null);
                }));
                taken.join();
            }
        }
    }
}

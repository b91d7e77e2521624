package dev.waypost.http.server;

import static dev.waypost.http.server.ReplyStreams.PART_BYTES;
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
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes one reply, with the headers that every reply has. Owned by the event loop. */
final class ReplyWriter {
    private static final Logger LOG = LoggerFactory.getLogger(ReplyWriter.class);

    private final HttpServerRequest request;
    private final HttpServerResponse response;
    private final WebServer.ServerContext server;
    private final SocketResources socket;
    private final Context loop;
    private final CompletableFuture<Void> disconnected = new CompletableFuture<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    /** Completes once the socket has taken the latest part of a streamed reply. */
    private volatile CompletableFuture<Void> partWritten = completedFuture(null);

    ReplyWriter(HttpServerRequest request, WebServer.ServerContext server) {
        this.request = request;
        this.server = server;
        socket = SocketResources.of(request.connection());
        loop = server.threads().vertx().getOrCreateContext();
        response = request.response()
                .closeHandler(closed -> onDisconnected())
                .exceptionHandler(HttpConnections::logFailure);
    }

    CompletableFuture<Void> disconnected() {
        return disconnected;
    }

    /** Completes once the reply is written, or the client has disconnected. */
    CompletableFuture<Void> ended() {
        return ended;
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
        } else if (reply.body() instanceof Reply.Relayed relayed) {
            relay(reply, relayed);
        } else if (reply.serialized().body() instanceof Reply.Bytes bytes) {
            send(reply, bytes.content());
        }
    }

    private void send(Reply reply, ByteBuffer content) {
        socket.chargeReply(content.remaining());
        writeHead(reply);
        response.putHeader("Content-Length", String.valueOf(content.remaining()));
        writeRest(content.duplicate());
    }

    private void relay(Reply reply, Reply.Relayed body) {
        socket.chargeReply(2 * PART_BYTES);
        writeHead(reply);
        response.putHeader("Content-Length", String.valueOf(body.sizeBytes()));
        relayRest(body, WireStrings.copy(body.firstPart()), body.sizeBytes());
    }

    private void relayRest(Reply.Relayed body, byte[] part, int leftBytes) {
        write(Buffer.buffer(part)).onSuccess(written -> {
            if (part.length == leftBytes) {
                end();
            } else {
                Future.fromCompletionStage(body.nextPart().get(), loop)
                        .onComplete(next -> relayRest(body, next, leftBytes - part.length), this::endStream);
            }
        });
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
        return response.write(part).onFailure(cause -> onDisconnected());
    }

    /** Only once all is written, or a client that pipelines requests and reads nothing would fill the heap. */
    private void end() {
        server.connections().startIdleTimer(request.connection());
        socket.markIdle();
        response.end().onComplete(written -> ended.complete(null), cause -> onDisconnected());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failure closes the connection.
    private void stream(Reply reply, Reply.Streamed body) {
        try {
            server.streams()
                    .start(socket.virtualHost(), body, this::writeAndWait)
                    .whenComplete((written, failure) -> loop.runOnContext(nothing -> endStream(failure)));
        } catch (HttpError tooMany) {
            send(tooMany.reply());
            return;
        }
        socket.chargeReply(2 * PART_BYTES);
        writeHead(reply);
        response.setChunked(true);
        server.connections().stopIdleTimer(request.connection());
    }

    /** On the stream's thread: hands a part to the event loop, and waits until the socket has taken it. */
    private void writeAndWait(byte[] part) throws IOException {
        CompletableFuture<Void> taken = new CompletableFuture<>();
        partWritten = taken;
        if (disconnected.isDone()) {
            throw new IOException("the client has gone");
        }
        loop.runOnContext(nothing -> write(Buffer.buffer(part)).onSuccess(sent -> {
            server.connections().stopIdleTimer(request.connection());
            taken.complete(null);
        }));
        taken.join();
    }

    private void endStream(@Nullable Throwable failure) {
        if (failure == null) {
            end();
        } else if (!disconnected.isDone()) {
            LOG.warn("The reply to {} broke off", LogText.quote(request.path()), failure.getCause());
            HttpConnections.abort(request.connection());
        }
    }

    private void onDisconnected() {
        disconnected.complete(null);
        partWritten.complete(null);
        ended.complete(null);
    }
}

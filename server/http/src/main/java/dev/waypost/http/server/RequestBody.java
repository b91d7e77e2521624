package dev.waypost.http.server;

import dev.waypost.http.route.HttpError;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Reads a request's body, within its route's limit. The memory to handle it is reserved first, so that bodies wait
 * their turn and do not all stall half read. Owned by the event loop.
 */
final class RequestBody {
    private final HttpServerRequest request;
    private final int maxBytes;
    private final RequestMemory memory;
    private final WebServer.ServerContext server;
    private final CompletableFuture<Void> received = new CompletableFuture<>();
    private byte[] bytes = new byte[0];
    private int size;

    /** Nothing is read until {@link #read}, so that an unauthenticated client cannot make the broker hold a body. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callbacks cannot fail.
    RequestBody(HttpServerRequest request, RouteCall call, WebServer.ServerContext server, Executor eventLoop) {
        this.request = request;
        this.maxBytes = call.route().bodyLimit(server.limits().maxRequestBytes());
        this.memory = call.memory();
        this.server = server;
        request.pause().handler(this::append).exceptionHandler(cause -> abort()).endHandler(nothing -> finish());
        call.disconnected().thenRun(this::abort);
        memory.reclaimed().thenAcceptAsync(received::completeExceptionally, eventLoop);
        server.connections().stopIdleTimer(request.connection());
    }

    CompletableFuture<byte[]> read() {
        String length = request.getHeader("Content-Length");
        long announcedBytes = length == null ? 0 : Long.parseLong(length.strip());
        if (announcedBytes > maxBytes) {
            throw tooLarge();
        }
        growTo((int) announcedBytes, () -> {
            if ("100-continue".equalsIgnoreCase(request.getHeader("Expect"))) {
                request.response().writeContinue();
            }
        });
        return received.thenApply(complete -> takeBytes());
    }

    /** The rest is read and dropped, since a client may not read the reply until it has sent its whole body. */
    void discardRest() {
        abort();
        bytes = new byte[0];
        if (!request.isEnded()) {
            request.resume();
        }
    }

    private void append(Buffer part) {
        if (received.isDone()) {
            return;
        }
        server.connections().startIdleTimer(request.connection());
        if (part.length() > maxBytes - size) {
            received.completeExceptionally(tooLarge());
        } else if (part.length() > bytes.length - size) {
            request.pause();
            growTo((int) Math.min(maxBytes, Math.max(2L * bytes.length, size + part.length())), () -> append(part));
        } else {
            part.getBytes(bytes, size);
            size += part.length();
        }
    }

    /** Waits for the memory, runs the action, and resumes reading. */
    @SuppressWarnings("FutureReturnValueIgnored") // A failure ends the request.
    private void growTo(int capacity, Runnable then) {
        server.connections().stopIdleTimer(request.connection());
        memory.holdBody(capacity, server.threads().vertx()).whenComplete((held, refusal) -> {
            if (refusal != null) {
                received.completeExceptionally(refusal);
            } else if (!received.isDone()) {
                bytes = Arrays.copyOf(bytes, capacity);
                server.connections().startIdleTimer(request.connection());
                then.run();
                request.resume();
            }
        });
    }

    private void finish() {
        if (!received.isDone()) {
            server.connections().stopIdleTimer(request.connection());
            received.complete(null);
        }
    }

    private byte[] takeBytes() {
        byte[] body = size == bytes.length ? bytes : Arrays.copyOf(bytes, size);
        bytes = new byte[0];
        return body;
    }

    private void abort() {
        received.completeExceptionally(HttpError.badRequest("the body was cut short"));
    }

    private HttpError tooLarge() {
        return new HttpError(413, "too_large", "the body must have at most %d bytes".formatted(maxBytes));
    }
}

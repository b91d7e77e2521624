package dev.waypost.http.server;

import dev.waypost.engine.api.budget.MemoryAccount;
import dev.waypost.engine.api.budget.WorkMemory;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.HttpRoute;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Reads a request's body, within its route's limit. The memory to handle it is reserved first, so that bodies wait
 * their turn and do not all stall half read. Owned by the event loop.
 */
final class RequestBody {
    private static final long MEMORY_RETRY_MILLIS = 10;

    /** While a long string is parsed, it exists as bytes, as characters, in a builder and as a String. */
    private static final int JSON_COPIES = 6;

    private final HttpServerRequest request;
    private final int maxBytes;
    private final boolean isJson;
    private final SocketResources socket;
    private final WebServer.ServerContext server;
    private final Executor eventLoop;
    private final CompletableFuture<Void> received = new CompletableFuture<>();
    private volatile @Nullable MemoryAccount account;
    private byte[] bytes = new byte[0];
    private int size;

    /** Nothing is read until {@link #read}, so that an unauthenticated client cannot make the broker hold a body. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback cannot fail.
    RequestBody(
            HttpServerRequest request,
            HttpRoute route,
            WebServer.ServerContext server,
            Executor eventLoop,
            CompletableFuture<Void> disconnected) {
        this.request = request;
        this.maxBytes = route.bodyLimit(server.limits().maxRequestBytes());
        this.isJson = !route.json().isEmpty();
        this.socket = SocketResources.of(request.connection());
        this.server = server;
        this.eventLoop = eventLoop;
        request.pause().handler(this::append).exceptionHandler(cause -> abort()).endHandler(nothing -> finish());
        disconnected.thenRun(this::abort);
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

    /** Replaces the account with one that is never closed for memory, since closing it would free nothing. */
    void reserve(long totalBytes) {
        WorkMemory memory = socket.memory();
        if (totalBytes > memory.maxTakeBytes()) {
            throw tooLargeForMemory();
        }
        long heldBytes = account == null ? 0 : account.heldBytes();
        MemoryAccount unclosable = memory.openUnclosable();
        if (!unclosable.mayTake(totalBytes - heldBytes)) {
            throw HttpError.unavailable(
                    "too little of max-work-memory %d is free for this body; try again".formatted(memory.limitBytes()));
        }
        closeAccount();
        unclosable.add(Math.max(totalBytes, heldBytes));
        account = unclosable;
    }

    /** Call from any thread, once the body has been handled. */
    void closeAccount() {
        Optional.ofNullable(account).ifPresent(MemoryAccount::close);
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
    private void growTo(int capacity, Runnable then) {
        if (received.isDone()) {
            return;
        }
        if (costOf(capacity) > socket.memory().maxTakeBytes()) {
            received.completeExceptionally(tooLargeForMemory());
            return;
        }
        if (capacity > 0 && !takeMemoryFor(capacity)) {
            server.connections().stopIdleTimer(request.connection());
            server.threads().vertx().setTimer(MEMORY_RETRY_MILLIS, timer -> growTo(capacity, then));
            return;
        }
        bytes = Arrays.copyOf(bytes, capacity);
        server.connections().startIdleTimer(request.connection());
        then.run();
        request.resume();
    }

    private boolean takeMemoryFor(int capacity) {
        if (account == null) {
            account = socket.openAccount(reason -> eventLoop.execute(() -> received.completeExceptionally(reason)));
        }
        long moreBytes = costOf(capacity) - account.heldBytes();
        boolean allowed = account.isOpen() && account.mayTake(moreBytes);
        if (allowed) {
            account.add(moreBytes);
        }
        return allowed;
    }

    private long costOf(long bodyBytes) {
        return isJson ? JSON_COPIES * bodyBytes : socket.memory().bytesToHandleWhole(bodyBytes);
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

    private HttpError tooLargeForMemory() {
        long limitBytes = socket.memory().limitBytes();
        return new HttpError(413, "too_large", "the body is too large for max-work-memory " + limitBytes);
    }

    private HttpError tooLarge() {
        return new HttpError(413, "too_large", "the body must have at most %d bytes".formatted(maxBytes));
    }
}

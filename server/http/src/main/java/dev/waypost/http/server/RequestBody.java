package dev.waypost.http.server;

import dev.waypost.engine.budget.Account;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.Route;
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
    private final HttpSocket socket;
    private final WebServer.Shared shared;
    private final Executor eventLoop;
    private final CompletableFuture<Void> whole = new CompletableFuture<>();
    private volatile @Nullable Account account;
    private byte[] bytes = new byte[0];
    private int size;

    /** Nothing is read until {@link #read}, so that an unauthenticated client cannot make the broker hold a body. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback cannot fail.
    RequestBody(
            HttpServerRequest request,
            Route route,
            WebServer.Shared shared,
            Executor eventLoop,
            CompletableFuture<Void> gone) {
        this.request = request;
        this.maxBytes = route.bodyLimit(shared.limits().maxRequestBytes());
        this.isJson = !route.json().isEmpty();
        this.socket = HttpSocket.of(request.connection());
        this.shared = shared;
        this.eventLoop = eventLoop;
        request.pause()
                .handler(this::take)
                .exceptionHandler(cause -> cutShort())
                .endHandler(nothing -> finish());
        gone.thenRun(this::cutShort);
        shared.connections().serversTurn(request.connection());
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
        return whole.thenApply(complete -> handOver());
    }

    /** Call from any thread, once the body has been handled. */
    void closeAccount() {
        Optional.ofNullable(account).ifPresent(Account::close);
    }

    /** The rest is read and dropped, since a client may not read the reply until it has sent its whole body. */
    void release() {
        cutShort();
        bytes = new byte[0];
        if (!request.isEnded()) {
            request.resume();
        }
    }

    private void take(Buffer part) {
        if (whole.isDone()) {
            return;
        }
        shared.connections().clientsTurn(request.connection());
        if (part.length() > maxBytes - size) {
            whole.completeExceptionally(tooLarge());
        } else if (part.length() > bytes.length - size) {
            request.pause();
            growTo((int) Math.min(maxBytes, Math.max(2L * bytes.length, size + part.length())), () -> take(part));
        } else {
            part.getBytes(bytes, size);
            size += part.length();
        }
    }

    /** Waits for the memory, runs the action, and resumes reading. */
    private void growTo(int capacity, Runnable then) {
        if (whole.isDone()) {
            return;
        }
        if (costOf(capacity) > socket.memory().maxTakeBytes()) {
            whole.completeExceptionally(new HttpError(
                    413,
                    "too_large",
                    "the body is too large for max-work-memory "
                            + socket.memory().limitBytes()));
            return;
        }
        if (capacity > 0 && !takeMemoryFor(capacity)) {
            shared.connections().serversTurn(request.connection());
            shared.threads().vertx().setTimer(MEMORY_RETRY_MILLIS, timer -> growTo(capacity, then));
            return;
        }
        bytes = Arrays.copyOf(bytes, capacity);
        shared.connections().clientsTurn(request.connection());
        then.run();
        request.resume();
    }

    private boolean takeMemoryFor(int capacity) {
        if (account == null) {
            account = socket.openAccount(reason -> eventLoop.execute(() -> whole.completeExceptionally(reason)));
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
        if (!whole.isDone()) {
            shared.connections().serversTurn(request.connection());
            whole.complete(null);
        }
    }

    private byte[] handOver() {
        byte[] body = size == bytes.length ? bytes : Arrays.copyOf(bytes, size);
        bytes = new byte[0];
        return body;
    }

    private void cutShort() {
        whole.completeExceptionally(HttpError.badRequest("the body was cut short"));
    }

    private HttpError tooLarge() {
        return new HttpError(413, "too_large", "the body must have at most %d bytes".formatted(maxBytes));
    }
}

package dev.waypost.http.server;

import dev.waypost.engine.api.budget.MemoryAccount;
import dev.waypost.engine.api.budget.WorkMemory;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.HttpRoute;
import io.vertx.core.Vertx;
import java.util.concurrent.CompletableFuture;

/** The work memory that one request holds for its body, or for an answer on its way between nodes. Thread-safe. */
public final class RequestMemory implements AutoCloseable {
    private static final long RETRY_MILLIS = 10;

    /** While a long string is parsed, it exists as bytes, as characters, in a builder and as a String. */
    private static final int JSON_COPIES = 6;

    private final WorkMemory memory;
    private final boolean isJson;
    private final boolean isWrite;
    private final CompletableFuture<Refusal> reclaimed = new CompletableFuture<>();
    private MemoryAccount account;

    public RequestMemory(WorkMemory memory, HttpRoute route) {
        this.memory = memory;
        this.isJson = !route.json().isEmpty();
        this.isWrite = !route.method().equals("GET");
        this.account = memory.open(reclaimed::complete);
    }

    /** Completes, on any thread, if the memory is taken away for other clients. The request must then end. */
    public CompletableFuture<Refusal> reclaimed() {
        return reclaimed;
    }

    /** Completes once it holds what it takes to handle a body of this size. Any wait ends on the event loop. */
    public CompletableFuture<Void> holdBody(long bodyBytes, Vertx timers) {
        CompletableFuture<Void> held = new CompletableFuture<>();
        poll(isJson ? JSON_COPIES * bodyBytes : memory.bytesToHandleWhole(bodyBytes), timers, held);
        return held;
    }

    /** Holds at least so much, at once. */
    public synchronized void holdAnswer(long bytes) {
        requireAnswerFits(bytes);
        account.add(Math.max(0, bytes - account.heldBytes()));
        if (!account.isOpen()) {
            throw undelivered(whyClosed());
        }
    }

    /** The error for an answer that has no memory. A write has been handled by then, and must not invite a retry. */
    public RuntimeException undelivered(RuntimeException cause) {
        return isWrite ? HttpError.outcomeUnknown(String.valueOf(cause.getMessage())) : cause;
    }

    @Override
    public synchronized void close() {
        account.close();
    }

    synchronized void setHost(String virtualHost) {
        account.setHost(virtualHost);
    }

    /** Replaces the account with one that is never closed for memory, since closing it would free nothing. */
    synchronized void reserve(long totalBytes) {
        requireBodyFits(totalBytes);
        requireOpen();
        long heldBytes = account.heldBytes();
        MemoryAccount unclosable = memory.openUnclosable();
        if (!unclosable.mayTake(totalBytes - heldBytes)) {
            throw HttpError.unavailable(
                    "too little of max-work-memory %d is free for this body; try again".formatted(memory.limitBytes()));
        }
        account.close();
        unclosable.add(Math.max(totalBytes, heldBytes));
        account = unclosable;
    }

    void requireAnswerFits(long bytes) {
        if (bytes > memory.maxTakeBytes()) {
            throw undelivered(HttpError.unavailable(
                    "the answer has %d bytes, too many for max-work-memory %d".formatted(bytes, memory.limitBytes())));
        }
    }

    private void poll(long totalBytes, Vertx timers, CompletableFuture<Void> held) {
        try {
            if (tryHold(totalBytes)) {
                held.complete(null);
            } else {
                timers.setTimer(RETRY_MILLIS, timer -> poll(totalBytes, timers, held));
            }
        } catch (HttpError | Refusal refused) {
            held.completeExceptionally(refused);
        }
    }

    private synchronized boolean tryHold(long totalBytes) {
        requireBodyFits(totalBytes);
        requireOpen();
        long moreBytes = totalBytes - account.heldBytes();
        boolean allowed = account.mayTake(moreBytes);
        if (allowed) {
            account.add(moreBytes);
        }
        return allowed;
    }

    private void requireOpen() {
        if (!account.isOpen()) {
            throw whyClosed();
        }
    }

    private Refusal whyClosed() {
        return reclaimed.getNow(ReplyCode.RESOURCE_ERROR.because("the request has ended"));
    }

    private void requireBodyFits(long totalBytes) {
        if (totalBytes > memory.maxTakeBytes()) {
            throw new HttpError(413, "too_large", "the body is too large for max-work-memory " + memory.limitBytes());
        }
    }
}

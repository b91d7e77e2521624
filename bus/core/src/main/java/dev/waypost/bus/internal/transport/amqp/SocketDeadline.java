package dev.waypost.bus.internal.transport.amqp;

import dev.waypost.bus.internal.thread.Deadline;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Runs an action, which closes a socket, unless this object is closed before the deadline. That ends calls that have no
 * timeout of their own, such as a write to a frozen broker.
 */
final class SocketDeadline implements AutoCloseable {
    private final CompletableFuture<Boolean> expired = new CompletableFuture<>();

    @SuppressWarnings("FutureReturnValueIgnored") // Nothing follows the action.
    SocketDeadline(Deadline deadline, Runnable action) {
        expired.completeOnTimeout(true, deadline.left().toNanos(), TimeUnit.NANOSECONDS)
                .thenAccept(late -> {
                    if (late) {
                        action.run();
                    }
                });
    }

    @Override
    public void close() {
        expired.complete(false);
    }
}

package dev.waypost.bus.internal.amqp;

import dev.waypost.bus.internal.thread.Deadline;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Runs an action, which closes a socket, unless this object is closed before the deadline. That ends calls that have no
 * timeout of their own, such as a write to a frozen broker.
 */
final class Fuse implements AutoCloseable {
    private final CompletableFuture<Boolean> blown = new CompletableFuture<>();

    @SuppressWarnings("FutureReturnValueIgnored") // Nothing follows the action.
    Fuse(Deadline deadline, Runnable action) {
        blown.completeOnTimeout(true, deadline.left().toNanos(), TimeUnit.NANOSECONDS)
                .thenAccept(late -> {
                    if (late) {
                        action.run();
                    }
                });
    }

    @Override
    public void close() {
        blown.complete(false);
    }
}

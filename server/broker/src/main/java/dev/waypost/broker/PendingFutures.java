package dev.waypost.broker;

import dev.waypost.engine.api.refusal.ReplyCode;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** The futures that wait for a broker or a node. All of them fail when it stops. Usable from any thread. */
final class PendingFutures {
    private final Set<CompletableFuture<?>> pending = ConcurrentHashMap.newKeySet();
    private volatile boolean stopped;

    @SuppressWarnings("CollectionUndefinedEquality") // Futures are told apart by identity.
    <T> CompletableFuture<T> create() {
        CompletableFuture<T> future = new CompletableFuture<>();
        pending.add(future);
        var unused = future.whenComplete((result, failure) -> pending.remove(future));
        if (stopped) {
            stop();
        }
        return future;
    }

    boolean isStopped() {
        return stopped;
    }

    void stop() {
        stopped = true;
        pending.forEach(
                future -> future.completeExceptionally(ReplyCode.INTERNAL_ERROR.because("the broker has stopped")));
    }
}

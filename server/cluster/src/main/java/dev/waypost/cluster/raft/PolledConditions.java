package dev.waypost.cluster.raft;

import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;

/**
 * Futures for what the Raft library does not announce. A caller may hold one of the library's locks, so only
 * {@link #poll} completes those of others. Thread-safe.
 */
final class PolledConditions {
    private final Collection<Condition> awaited = new ConcurrentLinkedQueue<>();

    private record Condition(BooleanSupplier holds, CompletableFuture<Void> met) {}

    CompletableFuture<Void> when(BooleanSupplier holds) {
        CompletableFuture<Void> met = new CompletableFuture<>();
        if (holds.getAsBoolean()) {
            met.complete(null);
        } else {
            awaited.add(new Condition(holds, met));
        }
        return met;
    }

    void poll() {
        for (Condition condition : awaited) {
            if (condition.holds().getAsBoolean()) {
                condition.met().complete(null);
            }
        }
        awaited.removeIf(condition -> condition.met().isDone());
    }

    void failAll(Exception cause) {
        awaited.forEach(condition -> condition.met().completeExceptionally(cause));
    }
}

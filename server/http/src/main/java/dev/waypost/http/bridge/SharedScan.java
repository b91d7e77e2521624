package dev.waypost.http.bridge;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets concurrent callers share one expensive scan of the engine, so that neither work nor memory grows with their
 * number. A caller never gets a scan that began before the call, and so sees its own changes.
 */
public final class SharedScan<T> {
    private final Supplier<CompletableFuture<T>> scan;
    private CompletableFuture<?> latest = completedFuture(null);
    private @Nullable CompletableFuture<T> waiting;
    private boolean isWaiting;

    public SharedScan(Supplier<CompletableFuture<T>> scan) {
        this.scan = scan;
    }

    public synchronized CompletableFuture<T> next() {
        if (waiting != null) {
            return waiting;
        }
        isWaiting = true;
        // With no scan under way, this begins one at once.
        CompletableFuture<T> result = latest.thenCompose(ended -> begin());
        waiting = isWaiting ? result : null;
        latest = result.handle((value, failure) -> true);
        return result;
    }

    private synchronized CompletableFuture<T> begin() {
        isWaiting = false;
        waiting = null;
        return scan.get();
    }
}

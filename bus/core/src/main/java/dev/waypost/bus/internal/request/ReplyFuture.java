package dev.waypost.bus.internal.request;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/**
 * A reply's future. It refuses to block inside the transaction that has yet to send the request, where the wait could
 * never end. So do the stages that follow from it.
 */
final class ReplyFuture<T> extends CompletableFuture<T> {
    private final BooleanSupplier heldByThisThread;

    ReplyFuture(BooleanSupplier heldByThisThread) {
        this.heldByThisThread = heldByThisThread;
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        return new ReplyFuture<>(heldByThisThread);
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        checkMayWait();
        return super.get();
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        checkMayWait();
        return super.get(timeout, unit);
    }

    @Override
    public T join() {
        checkMayWait();
        return super.join();
    }

    private void checkMayWait() {
        if (!isDone() && heldByThisThread.getAsBoolean()) {
            throw new IllegalStateException(
                    "The request is sent when this transaction commits, so no reply can come before that. Wait after the commit");
        }
    }
}

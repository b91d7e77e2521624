package dev.waypost.bus;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Reserves work in other services as part of this thread's transaction. Its commit confirms every reservation; a
 * rollback, a crash or a time-out cancels them.
 *
 * <pre>{@code
 * bus.inTransaction(connection -> {
 *     orders.insert(connection, order);
 *     initiator.branch("stock", branch -> stock.reserve(branch, order.items()));
 *     initiator.branch("payment", branch -> payment.reserve(branch, order.price()));
 * });
 * }</pre>
 */
public interface Initiator {
    Duration DEFAULT_TIMEOUT = Duration.ofMinutes(1);

    default <R extends @Nullable Object, E extends Exception> R branch(String participant, Call<R, E> call) throws E {
        return branch(participant, DEFAULT_TIMEOUT, call);
    }

    /**
     * Records a branch durably, and then makes the call. If the call throws, the branch is cancelled, whether or not
     * the transaction commits.
     *
     * @param participant the name of the other service's {@link Guard}
     * @param timeout from now to the commit, which fails with {@link BranchCancelled} if it is later: 1 s to 1 day
     * @return what the call returned
     */
    <R extends @Nullable Object, E extends Exception> R branch(String participant, Duration timeout, Call<R, E> call)
            throws E;

    /**
     * Passes the branch's id to {@link Guard#reserve}, by HTTP for instance. It must throw unless the try committed.
     */
    @FunctionalInterface
    interface Call<R extends @Nullable Object, E extends Exception> {
        R call(String branch) throws E;
    }
}

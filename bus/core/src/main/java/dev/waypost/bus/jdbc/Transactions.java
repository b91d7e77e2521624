package dev.waypost.bus.jdbc;

import org.jspecify.annotations.Nullable;

/** Runs the application's transactions. The default is plain JDBC; a framework puts its own here. */
public interface Transactions {
    /** The transaction that this thread is in, if any. */
    @Nullable
    Transaction current();

    /**
     * Runs the work in a new transaction, which is {@link #current()} meanwhile. Whatever the work throws, checked or
     * an {@code Error}, rolls it back and is thrown on unchanged. Returning means that it has committed.
     */
    void inNew(Work work) throws Exception;

    /**
     * As {@link #inNew}, for a message that is published outside any transaction. The work runs only the bus's own
     * statements and may be repeated, so it can use a connection that the thread still holds.
     */
    default void forMessageAlone(Work work) throws Exception {
        inNew(work);
    }

    @FunctionalInterface
    interface Work {
        void run(Transaction transaction) throws Exception;
    }
}

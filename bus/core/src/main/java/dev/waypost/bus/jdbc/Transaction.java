package dev.waypost.bus.jdbc;

import java.sql.Connection;
import java.util.function.Supplier;

/** One open transaction, used only by the thread that is in it. */
public interface Transaction {
    /** The transaction's connection, which the bus never commits or closes. */
    Connection connection();

    /**
     * The owner's participant in this transaction, made and enlisted on the first call. If the time for
     * {@link Participant#beforeCommit} has passed by then, it is called before this returns.
     */
    Participant participant(Object owner, Supplier<Participant> factory);

    /** Callbacks for the stages of a transaction. */
    interface Participant {
        /**
         * Called as late as possible, after an ORM has flushed, since it locks the order keys. An exception must roll
         * the transaction back. A second call is harmless.
         */
        void beforeCommit();

        /** Called only if the transaction has committed. It neither blocks nor throws. */
        default void afterCommit() {}

        /** Called if it has rolled back, or if its commit failed with any outcome. It neither blocks nor throws. */
        default void afterRollback() {}

        default void savepoint(Object savepoint) {}

        /** A savepoint that this participant was never told of counts as older than the participant. */
        default void rolledBackTo(Object savepoint) {}
    }
}

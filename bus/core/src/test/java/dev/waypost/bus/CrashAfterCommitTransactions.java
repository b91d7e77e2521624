package dev.waypost.bus;

import dev.waypost.bus.fixture.TestDatabase;
import dev.waypost.bus.internal.store.sql.JdbcTransactions;
import dev.waypost.bus.jdbc.Transaction;
import dev.waypost.bus.jdbc.Transactions;
import java.sql.Connection;
import java.util.function.Supplier;

/** Transactions of an instance that dies between each commit and its sending. */
final class CrashAfterCommitTransactions implements Transactions {
    private final Transactions real;

    CrashAfterCommitTransactions(TestDatabase database) {
        real = new JdbcTransactions(database.dataSource());
    }

    @Override
    public Transaction current() {
        return null;
    }

    @Override
    public void inNew(Work work) throws Exception {
        real.inNew(transaction -> work.run(new Transaction() {
            @Override
            public Connection connection() {
                return transaction.connection();
            }

            @Override
            public Participant participant(Object owner, Supplier<Participant> factory) {
                var participant = factory.get();
                participant.beforeCommit();
                return participant;
            }
        }));
    }
}

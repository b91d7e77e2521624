package dev.waypost.bus.internal.store.sql;

import dev.waypost.bus.jdbc.Transaction;
import dev.waypost.bus.jdbc.Transactions;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Transactions for an application without a framework: one connection, bound to the thread. */
public final class JdbcTransactions implements Transactions {
    private static final Logger LOG = LoggerFactory.getLogger(JdbcTransactions.class);

    private final DataSource pool;

    @SuppressWarnings("ThreadLocalUsage") // Each bus has transactions of its own.
    private final ThreadLocal<@Nullable JdbcTransaction> current = new ThreadLocal<>();

    public JdbcTransactions(DataSource pool) {
        this.pool = pool;
    }

    @Override
    public @Nullable Transaction current() {
        return current.get();
    }

    @Override
    public void inNew(Work work) throws Exception {
        var outer = current.get();
        boolean committed = false;
        try (var connection = pool.getConnection()) {
            boolean automatic = connection.getAutoCommit();
            connection.setAutoCommit(false);
            var transaction = new JdbcTransaction(connection, new LinkedHashMap<>());
            current.set(transaction);
            try {
                work.run(transaction);
                transaction.participants().values().forEach(Transaction.Participant::beforeCommit);
                connection.commit();
            } catch (Throwable e) {
                boolean rolledBack = Database.rollBack(connection, e);
                transaction.participants().values().forEach(Transaction.Participant::afterRollback);
                // Switching auto-commit back on would commit whatever a failed rollback left.
                if (rolledBack) {
                    connection.setAutoCommit(automatic);
                }
                throw e;
            }
            committed = true;
            transaction.participants().values().forEach(Transaction.Participant::afterCommit);
            connection.setAutoCommit(automatic);
        } catch (SQLException e) {
            if (!committed) {
                throw e;
            }
            LOG.warn("A transaction has committed, but its connection could not be given back", e);
        } finally {
            current.set(outer);
        }
    }

    private record JdbcTransaction(Connection connection, Map<Object, Participant> participants)
            implements Transaction {
        @Override
        public Participant participant(Object owner, Supplier<Participant> factory) {
            return participants.computeIfAbsent(owner, absent -> factory.get());
        }
    }
}

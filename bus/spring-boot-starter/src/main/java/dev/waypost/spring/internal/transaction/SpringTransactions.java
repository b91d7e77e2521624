package dev.waypost.spring.internal.transaction;

import dev.waypost.bus.BusException;
import dev.waypost.bus.internal.store.sql.JdbcTransactions;
import dev.waypost.bus.jdbc.Transaction;
import dev.waypost.bus.jdbc.Transactions;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.interceptor.DelegatingTransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.function.SingletonSupplier;

/** Publishes in whichever of Spring's transactions is open on the database, and runs handlers in new ones. */
public final class SpringTransactions implements Transactions {
    private static final TransactionDefinition NEW =
            new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_REQUIRES_NEW);

    private final TransactionTracker tracker;
    private final DataSource dataSource;
    private final SingletonSupplier<PlatformTransactionManager> manager;
    private final TransactionDefinition definition;

    /** The manager is asked for on first use. */
    public SpringTransactions(
            TransactionTracker tracker, DataSource dataSource, Supplier<PlatformTransactionManager> lookUp) {
        this.tracker = tracker;
        this.dataSource = dataSource;
        this.definition = NEW;
        this.manager = SingletonSupplier.of(() -> {
            var found = lookUp.get();
            // A manager from a parent context has not been post-processed by the tracker.
            tracker.listenTo(found);
            return found;
        });
        tracker.track(dataSource);
    }

    private SpringTransactions(SpringTransactions others, TransactionDefinition definition) {
        this.tracker = others.tracker;
        this.dataSource = others.dataSource;
        this.manager = others.manager;
        this.definition = definition;
    }

    /** The same transactions, with a handler's isolation, timeout and labels. */
    public Transactions with(TransactionAttribute attribute) {
        return new SpringTransactions(this, new DelegatingTransactionAttribute(attribute) {
            @Override
            public int getPropagationBehavior() {
                return PROPAGATION_REQUIRES_NEW;
            }
        });
    }

    public PlatformTransactionManager manager() {
        return manager.obtain();
    }

    @Override
    public @Nullable Transaction current() {
        var transaction = tracker.bound(dataSource);
        // While its after-completion callbacks run, a transaction is still called active, but has no synchronization.
        if (transaction == null
                && TransactionSynchronizationManager.isActualTransactionActive()
                && TransactionSynchronizationManager.isSynchronizationActive()) {
            throw new IllegalStateException(
                    "The transaction '" + TransactionSynchronizationManager.getCurrentTransactionName()
                            + "' is not on the bus's database, so a message could not roll back with it."
                            + " See waypost.bus.database.data-source");
        }
        return transaction == null || transaction.isOver() ? null : transaction;
    }

    @Override
    public void inNew(Work work) throws Exception {
        var transactions = manager.obtain();
        var status = transactions.getTransaction(definition);
        try {
            var transaction = tracker.bound(dataSource);
            if (transaction == null || !transaction.is(status)) {
                throw new BusException("The " + transactions.getClass().getSimpleName()
                        + " does not run JDBC transactions on the bus's database."
                        + " Name a matching pair of beans in waypost.bus.database.data-source and transaction-manager");
            }
            work.run(transaction);
            transaction.checkTimeout();
        } catch (Throwable failure) {
            try {
                transactions.rollback(status);
            } catch (RuntimeException alsoFailed) {
                failure.addSuppressed(alsoFailed);
            }
            throw failure;
        }
        // This throws if a method inside has marked the transaction for rollback.
        transactions.commit(status);
    }

    /**
     * Reuses the thread's connection if it can. Spring keeps a transaction's connection until its listeners have run.
     * If each listener asked the pool for a second one, enough of them at once would exhaust the pool and deadlock.
     */
    @Override
    public void forMessageAlone(Work work) throws Exception {
        var ended = tracker.bound(dataSource);
        try {
            if (!ranOnHeldConnection(ended, work)) {
                inNew(work);
            }
        } catch (Exception e) {
            if (ended != null) {
                ended.failedAfterwards(e);
            }
            throw e;
        }
    }

    /** Returns false if the connection is broken, or a replica's. A message that is then written twice keeps its id. */
    private boolean ranOnHeldConnection(@Nullable OpenTransaction ended, Work work) {
        var holder = TransactionTracker.boundHolder(dataSource);
        if (holder == null || holder.getConnectionHandle() == null) {
            return false;
        }
        try {
            var connection = holder.getConnection();
            if (ended == null ? !connection.getAutoCommit() : !ended.hasEndedCleanly()) {
                return false;
            }
            boolean readOnly = connection.isReadOnly();
            connection.setReadOnly(false);
            try {
                new JdbcTransactions(new SingleConnectionDataSource(connection, true)).inNew(work);
            } finally {
                connection.setReadOnly(readOnly);
            }
            return true;
        } catch (Exception e) {
            LoggerFactory.getLogger(SpringTransactions.class).debug("The thread's connection took no message", e);
            return false;
        }
    }
}

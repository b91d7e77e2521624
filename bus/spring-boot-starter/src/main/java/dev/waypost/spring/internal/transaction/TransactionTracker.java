package dev.waypost.spring.internal.transaction;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Tracks each thread's open transactions on the buses' databases. As a post-processor it attaches to the transaction
 * managers when they are created. So the bus depends on none of them, and a JPA entity listener can inject the bus.
 */
public final class TransactionTracker implements BeanPostProcessor {
    @SuppressWarnings("ThreadLocalUsage") // Each application context has transactions of its own.
    private final ThreadLocal<List<OpenTransaction>> open = ThreadLocal.withInitial(ArrayList::new);

    /**
     * Whether an entity listener has published from the flush at a commit. From then on every transaction is flushed
     * early, so that such keys too are locked last and sorted. Other applications are spared that second flush.
     */
    private final AtomicBoolean flushesPublish = new AtomicBoolean();

    private final Listener listener = new Listener();
    private final Set<DataSource> dataSources = new CopyOnWriteArraySet<>();

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        listenTo(bean);
        return bean;
    }

    void listenTo(Object candidate) {
        if (candidate instanceof ConfigurableTransactionManager manager
                && !manager.getTransactionExecutionListeners().contains(listener)) {
            manager.addListener(listener);
        }
    }

    void track(DataSource dataSource) {
        dataSources.add(dataSource);
    }

    /** The transaction whose connection the application's statements use now. A suspended one's is not bound. */
    @Nullable
    OpenTransaction bound(DataSource dataSource) {
        var holder = boundHolder(dataSource);
        for (var transaction : open.get()) {
            if (transaction.runsOn(holder)) {
                return transaction;
            }
        }
        return null;
    }

    static @Nullable ConnectionHolder boundHolder(DataSource dataSource) {
        return TransactionSynchronizationManager.getResource(dataSource) instanceof ConnectionHolder holder
                ? holder
                : null;
    }

    /** A separate object, since Boot would add a bean that is a listener to its managers a second time. */
    private final class Listener implements TransactionExecutionListener {
        @Override
        public void afterBegin(TransactionExecution execution, @Nullable Throwable failure) {
            if (failure == null
                    && execution instanceof TransactionStatus status
                    && status.isNewTransaction()
                    && TransactionSynchronizationManager.isSynchronizationActive()) {
                dataSources.forEach(dataSource -> begin(status, dataSource));
            }
        }

        private void begin(TransactionStatus status, DataSource dataSource) {
            var holder = boundHolder(dataSource);
            // With a holder that is known already, this is a transaction on another database.
            if (holder != null && bound(dataSource) == null) {
                var transaction = new OpenTransaction(status, holder, flushesPublish);
                TransactionSynchronizationManager.registerSynchronization(transaction.synchronization());
                open.get().add(transaction);
            }
        }

        @Override
        public void beforeCommit(TransactionExecution execution) {
            find(execution).ifPresent(OpenTransaction::prepareCommit);
            if (execution.isNewTransaction() && TransactionSynchronizationManager.isSynchronizationActive()) {
                PendingDecision.commitBegins();
            }
        }

        @Override
        public void afterCommit(TransactionExecution execution, @Nullable Throwable failure) {
            var transaction = find(execution);
            remove(execution);
            if (failure == null) {
                transaction.ifPresent(OpenTransaction::reportLaterFailure);
            }
        }

        @Override
        public void afterRollback(TransactionExecution execution, @Nullable Throwable failure) {
            remove(execution);
        }

        private Optional<OpenTransaction> find(TransactionExecution execution) {
            return open.get().stream().filter(it -> it.is(execution)).findFirst();
        }

        private void remove(TransactionExecution execution) {
            open.get().removeIf(transaction -> transaction.is(execution));
        }
    }
}

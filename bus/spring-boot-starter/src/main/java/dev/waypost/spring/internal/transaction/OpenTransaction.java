package dev.waypost.spring.internal.transaction;

import dev.waypost.bus.BusException;
import dev.waypost.bus.jdbc.Transaction;
import java.sql.Connection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;

/** One of Spring's physical transactions, as the bus sees it. */
final class OpenTransaction implements Transaction {
    private final TransactionStatus status;
    private final ConnectionHolder holder;
    private final AtomicBoolean flushesPublish;
    private final Map<Object, Participant> participants = new LinkedHashMap<>();
    private Stage stage = Stage.WORKING;
    private boolean inDoubt;
    private @Nullable Exception laterFailure;

    private enum Stage {
        WORKING,
        COMMITTING,
        OVER
    }

    OpenTransaction(TransactionStatus status, ConnectionHolder holder, AtomicBoolean flushesPublish) {
        this.flushesPublish = flushesPublish;
        this.status = status;
        this.holder = holder;
    }

    @Override
    public Connection connection() {
        return holder.getConnection();
    }

    @Override
    public Participant participant(Object owner, Supplier<Participant> factory) {
        if (status.isReadOnly()) {
            throw new IllegalStateException(
                    "Cannot publish in the read-only transaction '" + status.getTransactionName() + "'");
        }
        var participant = participants.computeIfAbsent(owner, absent -> factory.get());
        if (stage == Stage.COMMITTING) {
            flushesPublish.set(true);
            participant.beforeCommit();
        }
        return participant;
    }

    @SuppressWarnings("ReferenceEquality")
    boolean is(TransactionExecution execution) {
        return status == execution;
    }

    boolean runsOn(@Nullable ConnectionHolder bound) {
        return holder.equals(bound);
    }

    /** Spring keeps a transaction bound while its after-commit callbacks run. */
    boolean isOver() {
        return stage == Stage.OVER;
    }

    /** After a failed commit or rollback, another commit on the connection might save this transaction's work. */
    boolean hasEndedCleanly() {
        return isOver() && !inDoubt;
    }

    /** Throws if the transaction has a timeout, and that has passed. */
    void checkTimeout() {
        if (holder.hasTimeout()) {
            var unused = holder.getTimeToLiveInMillis();
        }
    }

    void failedAfterwards(Exception failure) {
        laterFailure = failure;
    }

    /** Spring only logs what an after-commit listener throws, so the caller would take its message for sent. */
    void reportLaterFailure() {
        if (laterFailure != null) {
            throw new BusException(
                    "The transaction has committed, but a message published after it is lost", laterFailure);
        }
    }

    /** JPA is flushed first: its entity listeners may publish, and its row locks must come before the order keys'. */
    void prepareCommit() {
        // The rows are written despite a rollback-only mark: if that was set this late, Spring commits all the same.
        boolean publishes = !participants.isEmpty() || flushesPublish.get();
        if (publishes && !status.isReadOnly() && !status.isRollbackOnly()) {
            status.flush();
        }
        stage = Stage.COMMITTING;
        participants.values().forEach(Participant::beforeCommit);
    }

    /** Runs first, so that the application's own callbacks find the transaction over. */
    TransactionSynchronization synchronization() {
        return new TransactionSynchronization() {
            @Override
            public int getOrder() {
                return Ordered.HIGHEST_PRECEDENCE;
            }

            @Override
            public void savepoint(Object savepoint) {
                participants.values().forEach(participant -> participant.savepoint(savepoint));
            }

            @Override
            public void savepointRollback(Object savepoint) {
                participants.values().forEach(participant -> participant.rolledBackTo(savepoint));
            }

            @Override
            public void afterCommit() {
                stage = Stage.OVER;
                participants.values().forEach(Participant::afterCommit);
            }

            @Override
            public void afterCompletion(int outcome) {
                stage = Stage.OVER;
                inDoubt = outcome == STATUS_UNKNOWN;
                if (outcome != STATUS_COMMITTED) {
                    participants.values().forEach(Participant::afterRollback);
                }
            }
        };
    }
}

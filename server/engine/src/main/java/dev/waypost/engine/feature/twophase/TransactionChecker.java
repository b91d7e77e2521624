package dev.waypost.engine.feature.twophase;

import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.api.view.CheckSchedule;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.runtime.DeadlineQueue;
import dev.waypost.engine.runtime.EngineClock;
import dev.waypost.engine.runtime.HistoryRecorder;
import dev.waypost.store.segment.Extent;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Sends a check message for each open transaction once per timeout. When the last check goes unanswered, it has the
 * transaction's messages copied to the {@link UndecidedQueue}.
 */
final class TransactionChecker {

    private static final String COUNT_HEADER = "x-check-count";
    private static final int PERSISTENT = 2;
    /** Bounds a round, since every check is due after a long stop. */
    private static final int MESSAGES_PER_ROUND = 1024;

    private final PreparedTransactionRegistry preparedTransactions;
    private final TwoPhaseMessageSender sender;
    private final UndecidedQueue undecided;
    private final HistoryRecorder history;
    private final EngineClock clock;
    private final DeadlineQueue<PreparedTransaction> timeouts;
    private final Set<PreparedTransaction> due = new LinkedHashSet<>();
    private final DeadlineQueue<TransactionChecker> nextRun;

    TransactionChecker(EngineContext context, PreparedTransactionRegistry preparedTransactions) {
        this.preparedTransactions = preparedTransactions;
        this.sender = new TwoPhaseMessageSender(context);
        this.undecided = new UndecidedQueue(context, preparedTransactions, sender);
        this.history = context.history;
        this.clock = context.clock;
        this.timeouts = clock.deadlines(this::onTimeout);
        this.nextRun = clock.deadlines(TransactionChecker::run);
        preparedTransactions.all().stream().filter(open -> !open.isUndecided()).forEach(this::scheduleCheck);
    }

    /** Starts or restarts the wait for the transaction's next check. */
    void scheduleCheck(PreparedTransaction transaction) {
        due.remove(transaction);
        undecided.stopCopying(transaction);
        timeouts.set(transaction, transaction.checkSchedule().dueAtMillis());
    }

    /** For a transaction that has been decided or dropped. */
    void cancel(PreparedTransaction transaction, Extent by) {
        due.remove(transaction);
        timeouts.clear(transaction);
        undecided.removeCopies(transaction, by);
    }

    private void onTimeout(PreparedTransaction transaction) {
        if (transaction.checkSchedule().checks() >= CheckSchedule.MAX_CHECKS) {
            undecided.startCopying(transaction);
        } else {
            due.add(transaction);
            nextRun.makeDue(this);
        }
    }

    private void run() {
        for (int messages = 0; messages < MESSAGES_PER_ROUND && !due.isEmpty(); ) {
            PreparedTransaction next = due.iterator().next();
            check(next);
            scheduleCheck(next);
            messages += next.messages().size();
        }
        if (!due.isEmpty()) {
            nextRun.makeDue(this);
        }
    }

    /** A check counts even if its queue is deleted or full, so that the transaction still becomes undecided. */
    private void check(PreparedTransaction transaction) {
        TransactionId id = transaction.id();
        CheckSchedule checkSchedule = transaction.checkSchedule();
        int count = checkSchedule.checks() + 1;
        MessageProperties properties = MessageProperties.NONE
                .with(MessageProperty.CORRELATION_ID, id.text())
                .withDeliveryMode(PERSISTENT)
                .withHeaders(FieldTable.EMPTY.with(COUNT_HEADER, FieldValue.of(count)));
        boolean sent = sender.offer(id.hostId(), Message.of("", checkSchedule.queue(), properties, new byte[0]));
        preparedTransactions.checked(
                id,
                new CheckSchedule(
                        checkSchedule.queue(),
                        checkSchedule.timeoutMillis(),
                        count,
                        clock.after(checkSchedule.timeoutMillis())));
        transaction
                .messages()
                .forEach(message ->
                        history.note(new HistoryNote.Checked(message.entry().address(), count, sent)));
    }
}

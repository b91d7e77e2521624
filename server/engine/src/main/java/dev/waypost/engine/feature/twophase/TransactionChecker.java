package dev.waypost.engine.feature.twophase;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.fact.Actor;
import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.api.view.CheckSchedule;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.limit.QueueLengthLimit;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.routing.IncomingMessage;
import dev.waypost.engine.runtime.DeadlineQueue;
import dev.waypost.store.index.IndexEntry;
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
    private final EngineContext context;
    private final UndecidedQueue undecided;
    private final DeadlineQueue<PreparedTransaction> timeouts;
    private final Set<PreparedTransaction> due = new LinkedHashSet<>();
    private final DeadlineQueue<TransactionChecker> nextRun;

    TransactionChecker(EngineContext context, PreparedTransactionRegistry preparedTransactions) {
        this.preparedTransactions = preparedTransactions;
        this.context = context;
        this.undecided = new UndecidedQueue(context, preparedTransactions);
        this.timeouts = context.clock.deadlines(this::onTimeout);
        this.nextRun = context.clock.deadlines(TransactionChecker::run);
        context.startup.forEach(() -> preparedTransactions.all().iterator(), transaction -> {
            if (preparedTransactions.find(transaction.id()) == transaction && !transaction.isUndecided()) {
                scheduleCheck(transaction);
            }
        });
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
        boolean sent = offer(id.hostId(), Message.of("", checkSchedule.queue(), properties, new byte[0]));
        preparedTransactions.checked(
                id,
                new CheckSchedule(
                        checkSchedule.queue(),
                        checkSchedule.timeoutMillis(),
                        count,
                        context.clock.after(checkSchedule.timeoutMillis())));
        for (PreparedMessage message : transaction.messages()) {
            context.history.note(new HistoryNote.Checked(message.entry().address(), count, sent));
        }
    }

    /** Enqueues a check. Returns false if the queue that its routing key names is deleted or full. */
    private boolean offer(long hostId, Message check) {
        VirtualHost host = requireNonNull(context.topology.findHost(hostId));
        Queue queue = context.queues.find(host.name(), check.routingKey());
        if (queue == null || QueueLengthLimit.rejects(queue, 1, 0)) {
            return false;
        }
        IndexEntry stored = context.messageStore.append(check);
        context.history.note(new HistoryNote.Published(hostId, stored.extent(), Actor.BROKER));
        context.enqueuer.enqueue(queue, new IncomingMessage(stored, 0, QueueSettings.NONE, null));
        return true;
    }
}

package dev.waypost.engine.feature.twophase;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.definition.SystemQueues;
import dev.waypost.engine.api.fact.DeliveryState;
import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.engine.api.fact.MoveCause;
import dev.waypost.engine.api.fact.MoveReason;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.twophase.PreparedTransaction.UndecidedCopy;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.routing.MessageCopy;
import dev.waypost.engine.runtime.DeadlineQueue;
import dev.waypost.engine.storage.MessageStore;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.segment.Extent;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Copies the messages of transactions whose checks went unanswered to {@value #NAME}, with the transaction id as a
 * header. The transaction stays open, so nothing that happens to that queue can lose a message that is committed
 * later.
 */
final class UndecidedQueue {
    static final String NAME = SystemQueues.UNDECIDED;

    private static final String BODY_DAMAGED = "x-body-damaged";
    private static final int COPIES_PER_ROUND = 32;

    private final PreparedTransactionRegistry preparedTransactions;
    private final EngineContext context;
    private final Set<PreparedTransaction> waiting = new LinkedHashSet<>();
    private final DeadlineQueue<UndecidedQueue> nextRun;
    private final MessageStore.Reader reader = this::wake;

    UndecidedQueue(EngineContext context, PreparedTransactionRegistry preparedTransactions) {
        this.preparedTransactions = preparedTransactions;
        this.context = context;
        this.nextRun = context.clock.deadlines(UndecidedQueue::run);
    }

    void startCopying(PreparedTransaction transaction) {
        waiting.add(transaction);
        wake();
    }

    void stopCopying(PreparedTransaction transaction) {
        waiting.remove(transaction);
    }

    /** Leaves the copies that a consumer has taken. */
    void removeCopies(PreparedTransaction transaction, Extent by) {
        stopCopying(transaction);
        for (UndecidedCopy copy : transaction.copies()) {
            Queue queue = context.queues.find(copy.queueId());
            if (queue != null && queue.isQueued(copy.queued())) {
                context.queues.move(queue, copy.queued(), DeliveryState.REMOVED, new MoveReason(MoveCause.DECIDED, by));
            }
        }
    }

    private void wake() {
        nextRun.makeDue(this);
    }

    private void run() {
        for (int i = 0; i < COPIES_PER_ROUND; i++) {
            if (waiting.isEmpty() || !copyOne(waiting.iterator().next())) {
                return;
            }
        }
        wake();
    }

    /** Returns false while the message is being read from disk. */
    private boolean copyOne(PreparedTransaction transaction) {
        PreparedMessage prepared = uncopied(transaction).get(0);
        IndexEntry entry = prepared.entry();
        Message message = context.messageStore.read(reader, entry, this::upcoming);
        if (message == null && context.messageStore.unreadable(reader, entry) != null) {
            // The copy only shows that a decision is needed, which it does without the body too.
            message = prepared.head().withHeaders(prepared.head().headers().with(BODY_DAMAGED, FieldValue.of(true)));
        }
        if (message == null) {
            return false;
        }
        TransactionId id = transaction.id();
        Message copy = message.with(
                message.properties().withHeaders(message.headers().with(PrepareHeaders.ID, id.text())),
                message.annotations().copiedFrom(entry.address()));
        context.history.note(new HistoryNote.Undecided(entry.address()));
        preparedTransactions.addUndecidedCopy(id, enqueue(id.hostId(), copy));
        if (transaction.isUndecided()) {
            waiting.remove(transaction);
        }
        return true;
    }

    private UndecidedCopy enqueue(long hostId, Message copy) {
        VirtualHost host = requireNonNull(context.topology.findHost(hostId));
        Queue queue = context.queues.findOrDeclareSystemQueue(host.name(), NAME, true);
        return UndecidedCopy.at(queue.id(), context.enqueuer.enqueueCopy(MessageCopy.undecided(copy), List.of(queue)));
    }

    private Stream<IndexEntry> upcoming() {
        return waiting.stream().flatMap(next -> uncopied(next).stream()).map(PreparedMessage::entry);
    }

    private static List<PreparedMessage> uncopied(PreparedTransaction transaction) {
        return transaction
                .messages()
                .subList(transaction.copies().size(), transaction.messages().size());
    }
}

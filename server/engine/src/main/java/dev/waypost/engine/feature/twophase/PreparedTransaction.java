package dev.waypost.engine.feature.twophase;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.message.MessageAnnotations.PendingRoute;
import dev.waypost.engine.api.view.CheckSchedule;
import dev.waypost.engine.api.view.PreparedTransactionView;
import dev.waypost.store.checkpoint.IncrementalSnapshotter;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.IndexEntry;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** An open two-phase transaction: the messages under one id, and the schedule of its checks. Only facts change it. */
public final class PreparedTransaction {
    private final TransactionId id;
    private final List<PreparedMessage> messages = new ArrayList<>(1);
    private final List<UndecidedCopy> copies = new ArrayList<>(0);
    private final Set<String> exchanges = new HashSet<>(2);
    private final IncrementalSnapshotter<PreparedTransaction>.Member checkpointed;
    private CheckSchedule checkSchedule;
    private long operations;

    PreparedTransaction(
            TransactionId id, CheckSchedule checkSchedule, IncrementalSnapshotter<PreparedTransaction> snapshotter) {
        this.id = id;
        this.checkSchedule = checkSchedule;
        this.checkpointed = snapshotter.add(this);
    }

    public TransactionId id() {
        return id;
    }

    public CheckSchedule checkSchedule() {
        return checkSchedule;
    }

    /** In the order in which they were prepared. The caller must not change the list. */
    public List<PreparedMessage> messages() {
        return messages;
    }

    /** The first messages' copies in the undecided queue, in the same order. The caller must not change the list. */
    public List<UndecidedCopy> copies() {
        return copies;
    }

    /** The exchanges that the messages were published to. The caller must not change the set. */
    Set<String> exchanges() {
        return exchanges;
    }

    public boolean isUndecided() {
        return copies.size() == messages.size();
    }

    /** How many operations a commit would take, had the bindings stayed as they were at each prepare. */
    long operations() {
        return operations;
    }

    static int operationsOf(PendingRoute pendingRoute) {
        return Math.max(1, pendingRoute.queueIds().size());
    }

    /** The address of the first message, which orders transactions by age. */
    long address() {
        return messages.get(0).entry().address();
    }

    PreparedTransactionView toView(String host) {
        PreparedMessage first = messages.get(0);
        return new PreparedTransactionView(
                host, id.text(), checkSchedule, messages.size(), first.head(), first.entry(), isUndecided());
    }

    void add(PreparedMessage message) {
        checkpointed.beforeChange();
        messages.add(message);
        operations += operationsOf(requireNonNull(message.head().annotations().pendingRoute()));
        exchanges.add(message.head().exchange());
    }

    void setCheckSchedule(CheckSchedule changed) {
        checkpointed.beforeChange();
        checkSchedule = changed;
    }

    void addCopy(UndecidedCopy copy) {
        checkpointed.beforeChange();
        copies.add(copy);
    }

    void close() {
        checkpointed.remove();
    }

    void addTo(Snapshot snapshot) {
        CheckSchedule scheduleNow = checkSchedule;
        List<PreparedMessage> messagesNow = List.copyOf(messages);
        snapshot.addAll(messagesNow, message -> new PreparedTransactionFacts.Prepared(id, scheduleNow, message));
        snapshot.keepAll(messagesNow, PreparedMessage::entry);
        snapshot.addAll(List.copyOf(copies), copy -> new PreparedTransactionFacts.CopiedToUndecided(id, copy));
    }

    /** Where a message's copy entered {@value UndecidedQueue#NAME}. It may have left since. */
    public record UndecidedCopy(long queueId, int priority, long offset, IndexEntry entry) {
        static UndecidedCopy at(long queueId, QueuedMessage queued) {
            return new UndecidedCopy(queueId, queued.priority(), queued.offset(), queued.entry());
        }

        static UndecidedCopy read(Decoder in) {
            return new UndecidedCopy(in.number(), in.smallNumber(), in.number(), IndexEntry.read(in));
        }

        void writeTo(Encoder out) {
            entry.writeTo(out.number(queueId).number(priority).number(offset));
        }

        QueuedMessage queued() {
            return new QueuedMessage(priority, offset, entry);
        }
    }
}

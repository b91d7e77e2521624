package dev.waypost.engine.twophase;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.message.Notes;
import dev.waypost.engine.queue.Place;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.checkpoint.Sweep;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.Entry;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** An open two-phase transaction: the messages under one id, and the schedule of its checks. Only facts change it. */
public final class Preparation {
    private final TransactionId id;
    private final List<PreparedMessage> messages = new ArrayList<>(1);
    private final List<Copy> copies = new ArrayList<>(0);
    private final Set<String> exchanges = new HashSet<>(2);
    private final Sweep<Preparation>.Member checkpointed;
    private Asking asking;
    private long operations;

    Preparation(TransactionId id, Asking asking, Sweep<Preparation> sweep) {
        this.id = id;
        this.asking = asking;
        this.checkpointed = sweep.add(this);
    }

    public TransactionId id() {
        return id;
    }

    public Asking asking() {
        return asking;
    }

    /** In the order in which they were prepared. The caller must not change the list. */
    public List<PreparedMessage> messages() {
        return messages;
    }

    /** The first messages' copies in the undecided queue, in the same order. The caller must not change the list. */
    public List<Copy> copies() {
        return copies;
    }

    /** The exchanges that the messages were published to. The caller must not change the set. */
    Set<String> exchanges() {
        return exchanges;
    }

    public boolean isSetAside() {
        return copies.size() == messages.size();
    }

    /** How many operations a commit would take, had the bindings stayed as they were at each prepare. */
    long operations() {
        return operations;
    }

    static int operationsOf(Notes.Hold hold) {
        return Math.max(1, hold.queueIds().size());
    }

    /** The address of the first message, which orders transactions by age. */
    long address() {
        return messages.get(0).entry().address();
    }

    void add(PreparedMessage message) {
        checkpointed.beforeChange();
        messages.add(message);
        operations += operationsOf(requireNonNull(message.head().notes().hold()));
        exchanges.add(message.head().exchange());
    }

    void setAsking(Asking changed) {
        checkpointed.beforeChange();
        asking = changed;
    }

    void addCopy(Copy copy) {
        checkpointed.beforeChange();
        copies.add(copy);
    }

    void close() {
        checkpointed.remove();
    }

    void describe(Snapshot snapshot) {
        Asking askingNow = asking;
        List<PreparedMessage> messagesNow = List.copyOf(messages);
        snapshot.addAll(messagesNow, message -> new PreparationFacts.Prepared(id, askingNow, message));
        snapshot.keepAll(messagesNow, PreparedMessage::entry);
        snapshot.addAll(List.copyOf(copies), copy -> new PreparationFacts.SetAside(id, copy));
    }

    /**
     * The queue that checks are sent to, and when.
     *
     * @param checks how many checks have been sent
     * @param dueAtMillis when the next check is due; after the last check, when the messages become undecided
     */
    public record Asking(String queue, long timeoutMillis, int checks, long dueAtMillis) {
        static Asking read(Decoder in) {
            return new Asking(in.text(), in.number(), in.smallNumber(), in.number());
        }

        void writeTo(Encoder out) {
            out.text(queue).number(timeoutMillis).number(checks).number(dueAtMillis);
        }
    }

    /** Where a message's copy entered {@value UndecidedQueue#NAME}. It may have left since. */
    public record Copy(long queueId, int priority, long offset, Entry entry) {
        public static Copy at(long queueId, Place place) {
            return new Copy(queueId, place.priority(), place.offset(), place.entry());
        }

        static Copy read(Decoder in) {
            return new Copy(in.number(), in.smallNumber(), in.number(), Entry.read(in));
        }

        void writeTo(Encoder out) {
            entry.writeTo(out.number(queueId).number(priority).number(offset));
        }

        Place place() {
            return new Place(priority, offset, entry);
        }
    }
}

package dev.waypost.engine.queue;

import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.index.IndexListing;
import dev.waypost.store.index.PagedIndex;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The messages of one priority in one queue. Those not yet reached are in the ready index, whose head is the cursor.
 * Behind the cursor, only messages that are unacked, requeued or parked are tracked, so any number of consumers can ack
 * in any order. Of a parked message only the offset is kept here.
 */
public final class PriorityLevel {
    private static final int SMALL_CAPACITY = 16;

    private final int priority;
    private final ReadyIndex readyIndex;
    private final Long2ObjectHashMap<QueuedMessage> unacked = new Long2ObjectHashMap<>();
    private final NavigableMap<Long, QueuedMessage> requeued = new TreeMap<>();
    /** By offset. Null until an unacked message has a holder, and so always on a broker that runs alone. */
    private @Nullable Long2ObjectHashMap<DeliveryHolder> holders;

    private ParkedMessages parked = new ParkedMessages();

    PriorityLevel(int priority, PagedIndex<IndexEntry> index) {
        this.priority = priority;
        this.readyIndex = new ReadyIndex(index);
    }

    /** The head of the ready index. Null if no message in it can expire, or while the head is read from disk. */
    public @Nullable QueuedMessage expiringHead() {
        return readyIndex.mayExpire() ? headOfIndex() : null;
    }

    /** Whether the head of the ready index may have expired, but cannot be checked until it has been read from disk. */
    public boolean isExpiringHeadLoading() {
        return readyIndex.mayExpire() && headOfIndex() == null;
    }

    public @Nullable QueuedMessage firstRequeued() {
        return requeued.isEmpty() ? null : requeued.firstEntry().getValue();
    }

    @Nullable
    QueuedMessage head() {
        return requeued.isEmpty() ? headOfIndex() : firstRequeued();
    }

    public ParkedMessages parked() {
        return parked;
    }

    public int unackedCount() {
        return unacked.size();
    }

    public boolean isUnacked(long offset) {
        return unacked.containsKey(offset);
    }

    /** The offset that the next message gets. */
    public long tail() {
        return readyIndex.tail();
    }

    /** The offset of the first message in the ready index. */
    public long cursor() {
        return readyIndex.head();
    }

    public boolean hasIndexEntries() {
        return !readyIndex.isEmpty();
    }

    /** The entries of the ready index, including its {@link #holes}. */
    public IndexListing<IndexEntry> listing() {
        return readyIndex.listing();
    }

    /** The offsets of the messages that have been removed from the middle of the ready index. */
    public CompressedLongSet holes() {
        return readyIndex.holes();
    }

    /** {@code Long.MAX_VALUE} if there is no message. The head of the ready index counts only once it is in memory. */
    public long oldestEnteredAtMillis() {
        long oldest = parked.oldestEnteredAtMillis();
        for (QueuedMessage queued : unacked.values()) {
            oldest = Math.min(oldest, queued.entry().enteredAtMillis());
        }
        QueuedMessage firstRequeued = firstRequeued();
        IndexEntry first = firstRequeued != null ? firstRequeued.entry() : readyIndex.peekWithoutReadAhead();
        return first == null ? oldest : Math.min(oldest, first.enteredAtMillis());
    }

    public int priority() {
        return priority;
    }

    ReadyIndex readyIndex() {
        return readyIndex;
    }

    boolean hasReady() {
        return !readyIndex.isEmpty() || !requeued.isEmpty();
    }

    public boolean isQueued(long offset) {
        return readyIndex.contains(offset) || requeued.containsKey(offset) || parked.contains(offset);
    }

    Stream<IndexEntry> upcoming() {
        return Stream.concat(requeued.values().stream().map(QueuedMessage::entry), readyIndex.upcoming());
    }

    List<QueuedMessage> unacked() {
        return unacked.isEmpty() ? List.of() : List.copyOf(unacked.values());
    }

    public Collection<QueuedMessage> requeued() {
        return requeued.values();
    }

    boolean removeUnacked(long offset) {
        if (holders != null) {
            holders.remove(offset);
        }
        return unacked.remove(offset) != null;
    }

    @Nullable
    DeliveryHolder holderOf(long offset) {
        return holders == null ? null : holders.get(offset);
    }

    void setHolder(long offset, DeliveryHolder holder) {
        if (holders == null) {
            holders = new Long2ObjectHashMap<>();
        }
        holders.put(offset, holder);
    }

    boolean removeRequeued(long offset) {
        return !requeued.isEmpty() && requeued.remove(offset) != null;
    }

    void addUnacked(QueuedMessage queued) {
        unacked.put(queued.offset(), queued);
    }

    void addRequeued(QueuedMessage queued) {
        requeued.put(queued.offset(), queued);
    }

    void purge() {
        readyIndex.clear();
        requeued.clear();
        parked = new ParkedMessages();
    }

    State state() {
        // A hash table stays as large as it was at its fullest, unless it is compacted.
        if (unacked.capacity() > SMALL_CAPACITY) {
            unacked.compact();
            Optional.ofNullable(holders).ifPresent(Long2ObjectHashMap::compact);
        }
        return new State(priority, readyIndex.state(), parked.copy());
    }

    void restore(State state) {
        readyIndex.restore(state.readyIndex());
        parked = state.parked();
    }

    private @Nullable QueuedMessage headOfIndex() {
        IndexEntry entry = readyIndex.peek();
        return entry == null ? null : new QueuedMessage(priority, readyIndex.head(), entry);
    }

    /** What a checkpoint holds of a priority level, apart from its in-flight messages. */
    public record State(int priority, ReadyIndex.State readyIndex, ParkedMessages parked) {
        static State read(Decoder in) {
            return new State(in.smallNumber(), ReadyIndex.State.read(in), ParkedMessages.read(in));
        }

        void writeTo(Encoder out) {
            readyIndex.writeTo(out.number(priority));
            parked.writeTo(out);
        }
    }
}

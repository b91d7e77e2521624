package dev.waypost.engine.storage;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.fact.Actor;
import dev.waypost.engine.api.fact.ActorRef;
import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.metadata.ShardRegistry;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.queue.RunnableQueues;
import dev.waypost.engine.runtime.HistoryRecorder;
import dev.waypost.store.Store;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.journal.Journal;
import dev.waypost.store.segment.Extent;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Appends messages to the journal, and reads them back by their index entries without blocking the engine's thread. */
public final class MessageStore {

    private final Journal journal;
    private final HistoryRecorder history;
    private final RunnableQueues runnableQueues;
    private final ColdReader coldReader;
    private final BodyPartVerifier partVerifier;
    private @Nullable DamageListener whenDamaged;
    // A message is usually delivered straight after its publish, to every queue that it entered.
    private @Nullable Message latest;
    private long latestAddress = -1;

    public MessageStore(
            Store store,
            QueueRegistry queues,
            RunnableQueues runnableQueues,
            HistoryRecorder history,
            ShardRegistry shards) {
        this.journal = store.journal();
        this.history = history;
        this.coldReader = new ColdReader(store, shards::count);
        this.partVerifier = new BodyPartVerifier(store);
        this.runnableQueues = runnableQueues;
        queues.onDeletion(queue -> removeReader(new QueueReader(queue, runnableQueues)));
    }

    public void whenDamaged(DamageListener listener) {
        whenDamaged = listener;
    }

    /** Appends a message to the journal. The returned entry has no expiry time yet. */
    public IndexEntry append(Message message) {
        Extent blob = journal.appendBlob(message.stored());
        latest = message;
        latestAddress = blob.address();
        return message.entryAt(blob);
    }

    /** The entry of the message if it has just been appended, and otherwise of a new blob. */
    public IndexEntry appendUnlessLatest(Message message) {
        return message == latest
                ? message.entryAt(new Extent(latestAddress, message.stored().length))
                : append(message);
    }

    /**
     * Appends a copy of an earlier message, with the note by which history links it to the original.
     *
     * @param by null if the broker itself makes the copy
     */
    public IndexEntry appendCopy(long hostId, Message copy, boolean isDeadLetter, @Nullable ActorRef by) {
        IndexEntry stored = append(copy);
        Extent actor = by == null ? Actor.BROKER : history.writeActor(by);
        history.note(new HistoryNote.Copied(
                hostId, stored.extent(), copy.annotations().origin(), isDeadLetter, actor));
        return stored;
    }

    public Extent appendPart(ByteBuffer content) {
        return journal.appendBlob(WireStrings.copy(content));
    }

    /**
     * The message, or null while it is being read from disk; the queue is woken when the read completes.
     * The result stays null for a message that is {@link #unreadable}.
     *
     * @param upcoming this entry and those that will be asked for after it, which are read ahead
     */
    public @Nullable Message read(Queue queue, IndexEntry entry, Supplier<Stream<IndexEntry>> upcoming) {
        return read(new QueueReader(queue, runnableQueues), entry, upcoming);
    }

    public @Nullable Message read(Reader reader, IndexEntry entry, Supplier<Stream<IndexEntry>> upcoming) {
        if (entry.address() != latestAddress) {
            byte[] stored = journal.readFromMemory(entry.address(), entry.sizeBytes());
            stored = stored != null ? stored : coldReader.take(reader, entry, upcoming);
            if (stored == null) {
                return null;
            }
            latest = Message.ofStored(stored);
            latestAddress = entry.address();
        }
        return latest;
    }

    /** Call when {@link #read} has returned null. Returns null unless the message is damaged. */
    public @Nullable UnreadableMessage unreadable(Reader reader, IndexEntry entry) {
        return coldReader.unreadable(reader, entry);
    }

    public @Nullable UnreadableMessage unreadable(Queue queue, IndexEntry entry) {
        return unreadable(new QueueReader(queue, runnableQueues), entry);
    }

    /**
     * As {@link #read}, for a message that is ready or waits to be dead-lettered. If it is damaged, the
     * listener is told to set it aside.
     */
    public @Nullable Message readIntact(Queue queue, QueuedMessage queued, Supplier<Stream<IndexEntry>> upcoming) {
        IndexEntry entry = queued.entry();
        Message message = read(queue, entry, upcoming);
        if (message != null && !entry.split()) {
            return message;
        }
        Reader reader = new QueueReader(queue, runnableQueues);
        UnreadableMessage damaged = message == null ? unreadable(reader, entry) : null;
        if (message != null) {
            BodyPartVerifier.Result parts =
                    partVerifier.resultFor(reader, entry, message.annotations().parts());
            if (parts == BodyPartVerifier.Result.INTACT) {
                return message;
            }
            damaged = parts == BodyPartVerifier.Result.DAMAGED ? new UnreadableMessage(entry.extent(), message) : null;
        }
        if (damaged != null && requireNonNull(whenDamaged).quarantine(queue, queued, damaged)) {
            coldReader.clearUnreadable(reader, entry);
            runnableQueues.wake(queue);
            // A get is tried again only in a later round.
            runnableQueues.defer(queue);
        }
        return null;
    }

    /**
     * Sets aside a message that is in no queue and {@link #unreadable}. After false, the reader is woken to try again.
     */
    public boolean quarantineDelayed(Reader reader, IndexEntry entry, UnreadableMessage message) {
        return requireNonNull(whenDamaged).quarantineDelayed(reader, entry, message);
    }

    public Reader readerOf(Queue queue) {
        return new QueueReader(queue, runnableQueues);
    }

    public void removeReader(Reader reader) {
        coldReader.removeReader(reader);
        partVerifier.removeReader(reader);
    }

    /** Reads messages in an order that is known in advance, such as a queue or a timing wheel. */
    public interface Reader {
        /** Called when messages have arrived from disk. */
        void wake();
    }

    public interface DamageListener {
        /** Returns whether the message has left the queue. */
        boolean quarantine(Queue queue, QueuedMessage queued, UnreadableMessage message);

        boolean quarantineDelayed(Reader reader, IndexEntry entry, UnreadableMessage message);
    }

    private record QueueReader(Queue queue, RunnableQueues runnableQueues) implements Reader {
        @Override
        public void wake() {
            runnableQueues.wake(queue);
        }
    }
}

package dev.waypost.engine.shelf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waypost.engine.field.Arguments;
import dev.waypost.engine.field.Wire;
import dev.waypost.engine.id.Fingerprint;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.queue.Agenda;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Queues;
import dev.waypost.store.Store;
import dev.waypost.store.index.Entry;
import dev.waypost.store.journal.Journal;
import dev.waypost.store.segment.Extent;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Appends messages to the journal, and reads them back by their index entries without blocking the engine's thread. */
public final class Shelf {
    public static final String ORDER_KEY = "x-order-key";

    private final Journal journal;
    private final Agenda agenda;
    private final ColdReads coldReads;
    private final PartChecks partChecks;
    private @Nullable DamageListener whenDamaged;
    // A message is usually delivered straight after its publish, to every queue that it entered.
    private @Nullable Message latest;
    private long latestAddress = -1;

    public Shelf(Store store, Queues queues, Agenda agenda) {
        this.journal = store.journal();
        this.coldReads = new ColdReads(store);
        this.partChecks = new PartChecks(store);
        this.agenda = agenda;
        queues.onDeletion(this::forget);
    }

    public void whenDamaged(DamageListener listener) {
        whenDamaged = listener;
    }

    /** Appends a message to the journal. The returned entry has no expiry time yet. */
    public Entry put(Message message) {
        Extent blob = journal.appendBlob(message.stored());
        latest = message;
        latestAddress = blob.address();
        return entryOf(message, blob);
    }

    public static Entry entryOf(Message message, Extent blob) {
        return new Entry(blob, message.bodyBytes(), message.isSplit(), orderKeyOf(message));
    }

    public static byte @Nullable [] orderKeyIn(Message message) {
        return Arguments.accepted(message.headers()).identifier(ORDER_KEY);
    }

    public static @Nullable String orderKeyText(Message message) {
        byte[] key = orderKeyIn(message);
        return key == null ? null : new String(key, UTF_8);
    }

    public Extent putPart(ByteBuffer content) {
        return journal.appendBlob(Wire.copy(content));
    }

    /**
     * The message, or null while it is being read from disk; the queue is woken when the read completes.
     * The result stays null for a message that is {@link #unreadable}.
     *
     * @param upcoming this entry and those that will be asked for after it, which are read ahead
     */
    public @Nullable Message take(Queue queue, Entry entry, Supplier<Stream<Entry>> upcoming) {
        return take(new QueueReader(queue, agenda), entry, upcoming);
    }

    public @Nullable Message take(Reader reader, Entry entry, Supplier<Stream<Entry>> upcoming) {
        if (entry.address() != latestAddress) {
            byte[] stored = journal.recall(entry.address(), entry.sizeBytes());
            stored = stored != null ? stored : coldReads.take(reader, entry, upcoming);
            if (stored == null) {
                return null;
            }
            latest = Message.ofStored(stored);
            latestAddress = entry.address();
        }
        return latest;
    }

    /** Call when {@link #take} has returned null. Returns null unless the message is damaged. */
    public @Nullable Unreadable unreadable(Reader reader, Entry entry) {
        return coldReads.unreadable(reader, entry);
    }

    public @Nullable Unreadable unreadable(Queue queue, Entry entry) {
        return unreadable(new QueueReader(queue, agenda), entry);
    }

    /**
     * As {@link #take}, for a message that is ready or waits to be dead-lettered. If it is damaged, the
     * listener is told to set it aside.
     */
    public @Nullable Message takeIntact(Queue queue, Place place, Supplier<Stream<Entry>> upcoming) {
        Entry entry = place.entry();
        Message message = take(queue, entry, upcoming);
        if (message != null && !entry.split()) {
            return message;
        }
        Reader reader = new QueueReader(queue, agenda);
        Unreadable damaged = message == null ? unreadable(reader, entry) : null;
        if (message != null) {
            PartChecks.Result parts =
                    partChecks.of(reader, entry, message.notes().parts());
            if (parts == PartChecks.Result.INTACT) {
                return message;
            }
            damaged = parts == PartChecks.Result.DAMAGED ? new Unreadable(entry.extent(), message) : null;
        }
        if (damaged != null && requireNonNull(whenDamaged).setAside(queue, place, damaged)) {
            coldReads.forgetUnreadable(reader, entry);
            agenda.touch(queue);
            // A get is tried again only in a later round.
            agenda.defer(queue);
        }
        return null;
    }

    /** Sets aside a delayed message that is due and {@link #unreadable}. */
    public void setAsideDelayed(Entry entry, Unreadable message) {
        requireNonNull(whenDamaged).setAsideDelayed(entry, message);
    }

    private void forget(Queue queue) {
        coldReads.forget(new QueueReader(queue, agenda));
        partChecks.forget(new QueueReader(queue, agenda));
    }

    /** A hash collision is harmless: the messages of both keys are then kept in order together. */
    private static long orderKeyOf(Message message) {
        byte[] key = orderKeyIn(message);
        return key == null ? Entry.NO_KEY : Fingerprint.of(key).high();
    }

    /** Reads messages in an order that is known in advance, such as a queue or a timing wheel. */
    public interface Reader {
        /** Called when messages have arrived from disk. */
        void wake();
    }

    public interface DamageListener {
        /** Returns whether the message has left the queue. */
        boolean setAside(Queue queue, Place place, Unreadable message);

        void setAsideDelayed(Entry entry, Unreadable message);
    }

    private record QueueReader(Queue queue, Agenda agenda) implements Reader {
        @Override
        public void wake() {
            agenda.touch(queue);
        }
    }
}

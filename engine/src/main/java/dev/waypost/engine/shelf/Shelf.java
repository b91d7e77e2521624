package dev.waypost.engine.shelf;

import dev.waypost.engine.field.Wire;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.queue.Agenda;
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

/** Stores messages, and finds them by their index entries. */
public final class Shelf {
    private final Journal journal;
    private final ColdReads coldReads;
    // A message is usually delivered straight after its publish, to every queue that it entered.
    private @Nullable Message latest;
    private long latestAddress = -1;

    public Shelf(Store store, Queues queues, Agenda agenda) {
        this.journal = store.journal();
        this.coldReads = new ColdReads(store, agenda);
        queues.onDeletion(coldReads::forget);
    }

    /** Appends a message to the journal. The entry does not expire. */
    public Entry put(Message message) {
        Extent blob = journal.appendBlob(message.stored());
        latest = message;
        latestAddress = blob.address();
        return new Entry(blob.address(), blob.sizeBytes(), message.bodyBytes(), message.isSplit(), Entry.NEVER);
    }

    public Extent putPart(ByteBuffer content) {
        return journal.appendBlob(Wire.copy(content));
    }

    /**
     * The message, or null while it is on its way from disk; the queue is touched when it has arrived.
     *
     * @param upcoming this entry and those that will be asked for after it
     */
    public @Nullable Message take(Queue queue, Entry entry, Supplier<Stream<Entry>> upcoming) {
        if (entry.address() == latestAddress) {
            return latest;
        }
        byte[] stored = journal.recall(entry.address(), entry.sizeBytes());
        if (stored == null) {
            stored = coldReads.take(queue, entry, upcoming);
        }
        return stored == null ? null : Message.ofStored(stored);
    }
}

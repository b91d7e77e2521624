package dev.waypost.history.index;

import dev.waypost.engine.api.fact.Fact;
import dev.waypost.engine.api.fact.FactKind;
import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.engine.api.fact.MessageFacts;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.segment.Extent;
import org.jspecify.annotations.Nullable;

/**
 * A fact about a message or a queue, with its position and time in the journal.
 *
 * @param position its address in the journal, which orders all facts of one shard
 */
public record TimedFact(long position, long atMillis, Fact fact) {
    public static final long NONE = -1;

    /** Null for the facts that say nothing of a message's life. */
    static @Nullable Fact decode(int kind, Decoder in) {
        return switch (FactKind.of(kind)) {
            case ENQUEUED -> MessageFacts.Enqueued.read(in);
            case MOVED -> MessageFacts.Moved.read(in);
            case NOTED -> HistoryNote.read(in);
            case QUEUE_PURGED -> MessageFacts.QueuePurged.read(in);
            case QUEUE_DELETED -> MessageFacts.QueueDeleted.read(in);
            case VIRTUAL_HOST_DELETED -> MessageFacts.VirtualHostDeleted.read(in);
            default -> null;
        };
    }

    /** The address of the message that a fact is about, or {@link #NONE}. For making a copy, it is the original's. */
    public static long messageAddressOf(Fact fact) {
        if (fact instanceof MessageFacts.Moved moved) {
            return moved.queued().entry().address();
        }
        if (fact instanceof MessageFacts.Enqueued enqueued) {
            return enqueued.entry().address();
        }
        return fact instanceof HistoryNote.OfMessage note ? note.address() : NONE;
    }

    /** The queue that a fact is about, or {@link #NONE}. */
    public static long queueIdOf(Fact fact) {
        if (fact instanceof MessageFacts.Moved moved) {
            return moved.queueId();
        }
        if (fact instanceof MessageFacts.Enqueued enqueued) {
            return enqueued.queueId();
        }
        return fact instanceof HistoryNote.NotEnqueued refused ? refused.queueId() : NONE;
    }

    /** The blob that a fact introduces: a message as it was published, or a copy of a message. */
    public static @Nullable Extent blobStoredBy(Fact fact) {
        if (fact instanceof HistoryNote.Published published) {
            return published.message();
        }
        if (fact instanceof HistoryNote.Shared shared) {
            return shared.message();
        }
        return fact instanceof HistoryNote.Copied copied ? copied.copy() : null;
    }

    /** Whether it comes after a position in the same shard's journal. */
    public boolean follows(long earlier) {
        return position > earlier && Shards.ofAddress(position) == Shards.ofAddress(earlier);
    }

    /** The blob of the message, if the fact tells its size. */
    public @Nullable Extent blob() {
        if (fact instanceof MessageFacts.Moved moved) {
            return moved.queued().entry().extent();
        }
        return fact instanceof MessageFacts.Enqueued enqueued ? enqueued.entry().extent() : blobStoredBy(fact);
    }
}

package dev.waypost.engine.queue;

import dev.waypost.engine.api.shard.QueueMove;
import dev.waypost.engine.runtime.StateChange;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.IndexEntry;
import org.jspecify.annotations.Nullable;

/** The facts about a queue's move to another shard. */
public final class QueueMoveFacts {
    private QueueMoveFacts() {}

    /** Part of the metadata. The move is null once it has ended. */
    public record QueueMoveSet(
            long queueId, int moveCount, @Nullable QueueMove move) implements StateChange<QueueRegistry> {
        public static QueueMoveSet read(Decoder in) {
            return new QueueMoveSet(in.number(), in.smallNumber(), in.optional(QueueMove::read));
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(queueId).number(moveCount).optional(move, QueueMove::writeTo);
        }

        @Override
        public void applyTo(QueueRegistry queues) {
            queues.applyPlace(queueId, place -> place.with(moveCount, move));
        }
    }

    public record MoveProgressSet(long queueId, MoveProgress progress) implements StateChange<QueueRegistry> {
        public static MoveProgressSet read(Decoder in) {
            return new MoveProgressSet(in.number(), MoveProgress.read(in));
        }

        @Override
        public void writeTo(Encoder out) {
            progress.writeTo(out.number(queueId));
        }

        @Override
        public void applyTo(QueueRegistry queues) {
            queues.applyPlace(queueId, place -> place.with(progress));
        }
    }

    /** The next message of a ready index gets this offset. The filler is a live entry, for the holes before it. */
    public record IndexPadded(long queueId, int priority, long offset, IndexEntry filler)
            implements StateChange<QueueRegistry> {
        public static IndexPadded read(Decoder in) {
            return new IndexPadded(in.number(), in.smallNumber(), in.number(), IndexEntry.read(in));
        }

        @Override
        public void writeTo(Encoder out) {
            filler.writeTo(out.number(queueId).number(priority).number(offset));
        }

        @Override
        public void applyTo(QueueRegistry queues) {
            queues.change(queueId, queue -> queue.pad(priority, offset, filler));
        }
    }

    /** Like a purge, but history does not show it: the messages are on another shard. */
    public record QueueCleared(long queueId) implements StateChange<QueueRegistry> {
        public static QueueCleared read(Decoder in) {
            return new QueueCleared(in.number());
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(queueId);
        }

        @Override
        public void applyTo(QueueRegistry queues) {
            queues.change(queueId, Queue::purge);
        }
    }
}

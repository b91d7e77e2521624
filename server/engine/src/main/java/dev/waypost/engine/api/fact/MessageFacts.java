package dev.waypost.engine.api.fact;

import dev.waypost.engine.queue.PriorityLevel;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.IndexEntry;
import java.util.List;

/** The facts about the messages in a queue. Each carries the message's index entry, so applying it reads no page. */
public final class MessageFacts {
    private MessageFacts() {}

    /** The offset is not needed to apply the fact; it is recorded for history. */
    public record Enqueued(long queueId, int priority, long offset, IndexEntry entry) implements Fact<QueueRegistry> {
        public static Enqueued read(Decoder in) {
            return new Enqueued(in.number(), in.smallNumber(), in.number(), IndexEntry.read(in));
        }

        @Override
        public FactKind kind() {
            return FactKind.ENQUEUED;
        }

        @Override
        public void writeTo(Encoder out) {
            entry.writeTo(out.number(queueId).number(priority).number(offset));
        }

        @Override
        public void applyTo(QueueRegistry queues) {
            queues.change(queueId, queue -> queue.append(priority, entry));
        }
    }

    public record Moved(long queueId, QueuedMessage queued, DeliveryState to, MoveReason reason)
            implements Fact<QueueRegistry> {
        public static Moved read(Decoder in) {
            return new Moved(in.number(), QueuedMessage.read(in), DeliveryState.read(in), MoveReason.read(in));
        }

        @Override
        public FactKind kind() {
            return FactKind.MOVED;
        }

        @Override
        public void writeTo(Encoder out) {
            queued.writeTo(out.number(queueId));
            to.writeTo(out);
            reason.writeTo(out);
        }

        @Override
        public void applyTo(QueueRegistry queues) {
            queues.change(queueId, queue -> {
                queue.remove(queued);
                queue.put(queued, to, reason);
            });
        }
    }

    /** Only in checkpoints: a queue's priority levels and counts. It follows the queue's in-flight messages. */
    public record LevelsRestored(
            long queueId, List<PriorityLevel.State> levels, long queuedCount, long queuedBytes, long deadLetters)
            implements Fact<QueueRegistry> {
        public static LevelsRestored read(Decoder in) {
            return new LevelsRestored(
                    in.number(), in.list(PriorityLevel.State::read), in.number(), in.number(), in.number());
        }

        @Override
        public FactKind kind() {
            return FactKind.LEVELS_RESTORED;
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(queueId)
                    .list(levels, PriorityLevel.State::writeTo)
                    .number(queuedCount)
                    .number(queuedBytes)
                    .number(deadLetters);
        }

        @Override
        public void applyTo(QueueRegistry queues) {
            queues.change(queueId, queue -> queue.restore(levels, queuedCount, queuedBytes, deadLetters));
        }
    }

    /** Only in checkpoints: one in-flight message, described by the move that put it into its delivery state. */
    public record InFlightRestored(Moved move) implements Fact<QueueRegistry> {
        public static InFlightRestored read(Decoder in) {
            return new InFlightRestored(Moved.read(in));
        }

        @Override
        public FactKind kind() {
            return FactKind.IN_FLIGHT_RESTORED;
        }

        @Override
        public void writeTo(Encoder out) {
            move.writeTo(out);
        }

        @Override
        public void applyTo(QueueRegistry queues) {
            queues.change(move.queueId(), queue -> queue.put(move.queued(), move.to(), move.reason()));
        }
    }
}

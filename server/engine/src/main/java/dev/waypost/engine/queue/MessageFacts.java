package dev.waypost.engine.queue;

import dev.waypost.engine.fact.Fact;
import dev.waypost.engine.fact.FactKind;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.Entry;
import java.util.List;

/** The facts about the messages in a queue. Each carries the message's index entry, so applying it reads no page. */
public final class MessageFacts {
    private MessageFacts() {}

    /** The offset is not needed to apply the fact; it is recorded for history. */
    public record Enqueued(long queueId, int priority, long offset, Entry entry) implements Fact<Queues> {
        public static Enqueued read(Decoder in) {
            return new Enqueued(in.number(), in.smallNumber(), in.number(), Entry.read(in));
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
        public void applyTo(Queues queues) {
            queues.change(queueId, queue -> queue.append(priority, entry));
        }
    }

    public record Moved(long queueId, Place place, Standing to, Reason reason) implements Fact<Queues> {
        public static Moved read(Decoder in) {
            return new Moved(in.number(), Place.read(in), Standing.read(in), Reason.read(in));
        }

        @Override
        public FactKind kind() {
            return FactKind.MOVED;
        }

        @Override
        public void writeTo(Encoder out) {
            place.writeTo(out.number(queueId));
            to.writeTo(out);
            reason.writeTo(out);
        }

        @Override
        public void applyTo(Queues queues) {
            queues.change(queueId, queue -> {
                queue.take(place);
                queue.put(place, to, reason);
            });
        }
    }

    /** Only in checkpoints: a queue's priority levels and counts. It follows the queue's in-flight messages. */
    public record LanesRestored(
            long queueId, List<Lane.State> lanes, long queuedCount, long queuedBytes, long deadLetters)
            implements Fact<Queues> {
        public static LanesRestored read(Decoder in) {
            return new LanesRestored(in.number(), in.list(Lane.State::read), in.number(), in.number(), in.number());
        }

        @Override
        public FactKind kind() {
            return FactKind.LANES_RESTORED;
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(queueId)
                    .list(lanes, Lane.State::writeTo)
                    .number(queuedCount)
                    .number(queuedBytes)
                    .number(deadLetters);
        }

        @Override
        public void applyTo(Queues queues) {
            queues.change(queueId, queue -> queue.restore(lanes, queuedCount, queuedBytes, deadLetters));
        }
    }

    /** Only in checkpoints: one in-flight message, described by the move that put it into its delivery state. */
    public record PlaceRestored(Moved move) implements Fact<Queues> {
        public static PlaceRestored read(Decoder in) {
            return new PlaceRestored(Moved.read(in));
        }

        @Override
        public FactKind kind() {
            return FactKind.PLACE_RESTORED;
        }

        @Override
        public void writeTo(Encoder out) {
            move.writeTo(out);
        }

        @Override
        public void applyTo(Queues queues) {
            queues.change(move.queueId(), queue -> queue.put(move.place(), move.to(), move.reason()));
        }
    }
}

package dev.waypost.engine.api.fact;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.IndexEntry;

/**
 * The facts that add, move or remove the messages of a queue, from which history is made. A fact about one message
 * carries its index entry, so applying it reads no page.
 */
public final class MessageFacts {
    private MessageFacts() {}

    /** The offset is not needed to apply the fact; it is recorded for history. */
    public record Enqueued(long queueId, int priority, long offset, IndexEntry entry) implements Fact {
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
    }

    public record Moved(long queueId, QueuedMessage queued, DeliveryState to, MoveReason reason) implements Fact {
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
    }

    /** All queued messages are removed. Unacked messages may still be requeued. */
    public record QueuePurged(long queueId) implements Fact {
        public static QueuePurged read(Decoder in) {
            return new QueuePurged(in.number());
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(queueId);
        }
    }

    /** The names are for history, which may no longer hold the declaration. */
    public record QueueDeleted(long queueId, String host, String name) implements Fact {
        public static QueueDeleted read(Decoder in) {
            return new QueueDeleted(in.number(), in.text(), in.text());
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(queueId).text(host).text(name);
        }
    }

    public record VirtualHostDeleted(String name) implements Fact {
        public static VirtualHostDeleted read(Decoder in) {
            return new VirtualHostDeleted(in.text());
        }

        @Override
        public void writeTo(Encoder out) {
            out.text(name);
        }
    }
}

package dev.waypost.engine.queue;

import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.definition.SystemQueues;
import dev.waypost.engine.api.fact.FactKind;
import dev.waypost.engine.api.fact.MessageFacts;
import dev.waypost.engine.runtime.StateChange;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.List;

/** The facts about a queue as a whole. */
public final class QueueFacts {
    private QueueFacts() {}

    public record QueueDeclared(long queueId, String host, QueueDeclaration declaration)
            implements StateChange<QueueRegistry> {
        public static QueueDeclared read(Decoder in) {
            return new QueueDeclared(in.number(), in.text(), QueueDeclaration.read(in));
        }

        @Override
        public void writeTo(Encoder out) {
            declaration.writeTo(out.number(queueId).text(host));
        }

        @Override
        public void applyTo(QueueRegistry queues) {
            queues.add(queueId, host, declaration);
        }
    }

    /** Whether the queue is one of the {@link SystemQueues}, or belongs to a client. */
    public record QueueOwnerSet(long queueId, boolean broker) implements StateChange<QueueRegistry> {
        public static QueueOwnerSet read(Decoder in) {
            return new QueueOwnerSet(in.number(), in.flag());
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(queueId).flag(broker);
        }

        @Override
        public void applyTo(QueueRegistry queues) {
            queues.change(queueId, queue -> queue.setSystemQueue(broker));
        }
    }

    /** See {@link Queue#policyHash}. */
    public record QueuePolicySet(long queueId, long policyHash) implements StateChange<QueueRegistry> {
        public static QueuePolicySet read(Decoder in) {
            return new QueuePolicySet(in.number(), in.number());
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(queueId).number(policyHash);
        }

        @Override
        public void applyTo(QueueRegistry queues) {
            queues.change(queueId, queue -> queue.setPolicyHash(policyHash));
        }
    }

    public record TtlRaisesSet(long queueId, TtlRaises raises) implements StateChange<QueueRegistry> {
        public static TtlRaisesSet read(Decoder in) {
            return new TtlRaisesSet(in.number(), TtlRaises.read(in));
        }

        @Override
        public void writeTo(Encoder out) {
            raises.writeTo(out.number(queueId));
        }

        @Override
        public void applyTo(QueueRegistry queues) {
            queues.change(queueId, queue -> queue.setTtlRaises(raises));
        }
    }

    /** See {@link Queue#shard}. A queue is on the shard of the metadata until this says otherwise. */
    public record QueuePlaced(long queueId, int shard) implements StateChange<QueueRegistry> {
        public static QueuePlaced read(Decoder in) {
            return new QueuePlaced(in.number(), in.smallNumber());
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(queueId).number(shard);
        }

        @Override
        public void applyTo(QueueRegistry queues) {
            queues.applyPlace(queueId, place -> QueuePlace.of(place.own(), shard));
        }
    }

    /** See {@link Queue#ownerId}. */
    public record QueueReserved(long queueId, long connectionId) implements StateChange<QueueRegistry> {
        public static QueueReserved read(Decoder in) {
            return new QueueReserved(in.number(), in.number());
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(queueId).number(connectionId);
        }

        @Override
        public void applyTo(QueueRegistry queues) {
            queues.change(queueId, queue -> queue.setOwnerId(connectionId));
        }
    }

    /** Holds until the message is no longer unacked. */
    public record DeliveryHeld(long queueId, int priority, long offset, DeliveryHolder holder)
            implements StateChange<QueueRegistry> {
        public static DeliveryHeld read(Decoder in) {
            return new DeliveryHeld(
                    in.number(),
                    in.smallNumber(),
                    in.number(),
                    new DeliveryHolder(in.number(), in.number(), in.number()));
        }

        @Override
        public FactKind kind() {
            return FactKind.DELIVERY_HELD;
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(queueId).number(priority).number(offset);
            out.number(holder.channelId()).number(holder.consumerId()).number(holder.tag());
        }

        @Override
        public void applyTo(QueueRegistry queues) {
            queues.change(queueId, queue -> queue.setHolder(priority, offset, holder));
        }
    }

    /** Only in checkpoints, which leave out deleted queues but must keep their ids from being used again. */
    public record QueueIdsUsed(long nextId) implements StateChange<QueueRegistry> {
        public static QueueIdsUsed read(Decoder in) {
            return new QueueIdsUsed(in.number());
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(nextId);
        }

        @Override
        public void applyTo(QueueRegistry queues) {
            queues.useIdsBelow(nextId);
        }
    }

    /** Only in checkpoints: a queue's priority levels and counts. It follows the queue's in-flight messages. */
    public record LevelsRestored(
            long queueId, List<PriorityLevel.State> levels, long queuedCount, long queuedBytes, long deadLetters)
            implements StateChange<QueueRegistry> {
        public static LevelsRestored read(Decoder in) {
            return new LevelsRestored(
                    in.number(), in.list(PriorityLevel.State::read), in.number(), in.number(), in.number());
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
    public record InFlightRestored(MessageFacts.Moved move) implements StateChange<QueueRegistry> {
        public static InFlightRestored read(Decoder in) {
            return new InFlightRestored(MessageFacts.Moved.read(in));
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

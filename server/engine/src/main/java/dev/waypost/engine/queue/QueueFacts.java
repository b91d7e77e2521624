package dev.waypost.engine.queue;

import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.definition.SystemQueues;
import dev.waypost.engine.api.fact.Fact;
import dev.waypost.engine.api.fact.FactKind;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/** The facts about a queue as a whole. */
public final class QueueFacts {
    private QueueFacts() {}

    public record Declared(long queueId, String host, QueueDeclaration declaration) implements Fact<QueueRegistry> {
        public static Declared read(Decoder in) {
            return new Declared(in.number(), in.text(), QueueDeclaration.read(in));
        }

        @Override
        public FactKind kind() {
            return FactKind.QUEUE_DECLARED;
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

    /** The names are for history, which may no longer hold the declaration. */
    public record Deleted(long queueId, String host, String name) implements Fact<QueueRegistry> {
        public static Deleted read(Decoder in) {
            return new Deleted(in.number(), in.text(), in.text());
        }

        @Override
        public FactKind kind() {
            return FactKind.QUEUE_DELETED;
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(queueId).text(host).text(name);
        }

        @Override
        public void applyTo(QueueRegistry queues) {
            queues.change(queueId, Queue::delete);
            queues.remove(queues.get(queueId));
        }
    }

    /** All queued messages are removed. Unacked messages may still be requeued. */
    public record Purged(long queueId) implements Fact<QueueRegistry> {
        public static Purged read(Decoder in) {
            return new Purged(in.number());
        }

        @Override
        public FactKind kind() {
            return FactKind.QUEUE_PURGED;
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

    /** Whether the queue is one of the {@link SystemQueues}, or belongs to a client. */
    public record OwnerSet(long queueId, boolean broker) implements Fact<QueueRegistry> {
        public static OwnerSet read(Decoder in) {
            return new OwnerSet(in.number(), in.flag());
        }

        @Override
        public FactKind kind() {
            return FactKind.QUEUE_OWNER_SET;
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
    public record PolicySet(long queueId, long policyHash) implements Fact<QueueRegistry> {
        public static PolicySet read(Decoder in) {
            return new PolicySet(in.number(), in.number());
        }

        @Override
        public FactKind kind() {
            return FactKind.QUEUE_POLICY_SET;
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

    public record TtlRaisesSet(long queueId, TtlRaises raises) implements Fact<QueueRegistry> {
        public static TtlRaisesSet read(Decoder in) {
            return new TtlRaisesSet(in.number(), TtlRaises.read(in));
        }

        @Override
        public FactKind kind() {
            return FactKind.TTL_RAISES_SET;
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

    /** Only in checkpoints, which leave out deleted queues but must keep their ids from being used again. */
    public record IdsUsed(long nextId) implements Fact<QueueRegistry> {
        public static IdsUsed read(Decoder in) {
            return new IdsUsed(in.number());
        }

        @Override
        public FactKind kind() {
            return FactKind.QUEUE_IDS_USED;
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
}

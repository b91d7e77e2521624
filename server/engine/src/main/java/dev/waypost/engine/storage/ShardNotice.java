package dev.waypost.engine.storage;

import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.nio.ByteBuffer;

/**
 * What one shard tells another through its {@link Outbox}, apart from messages. It is stored, so a code never changes.
 */
public sealed interface ShardNotice {
    static ShardNotice read(Decoder in) {
        int code = in.smallNumber();
        return switch (code) {
            case 1 -> new MetadataCopied(ByteBuffer.wrap(in.bytes()));
            case 2 -> new QueueGone(in.number());
            case 3 -> new SystemQueueWanted(in.number(), QueueDeclaration.read(in), in.smallNumber());
            case 4 -> new DeadCopyGone(in.number(), in.number());
            case 5 -> new Moving(in.number(), MoveNotice.read(in));
            default -> throw new IllegalArgumentException("no notice has the code " + code);
        };
    }

    void writeTo(Encoder out);

    /** From the shard of the metadata: its next facts. */
    record MetadataCopied(ByteBuffer facts) implements ShardNotice {
        @Override
        public void writeTo(Encoder out) {
            out.number(1).bytes(facts);
        }
    }

    /** To the shard of the metadata: the sender has deleted one of its queues. */
    record QueueGone(long queueId) implements ShardNotice {
        @Override
        public void writeTo(Encoder out) {
            out.number(2).number(queueId);
        }
    }

    /** To the shard of the metadata: a message waits for this queue, which belongs on that shard if it is new. */
    record SystemQueueWanted(long hostId, QueueDeclaration declaration, int shard) implements ShardNotice {
        @Override
        public void writeTo(Encoder out) {
            declaration.writeTo(out.number(3).number(hostId));
            out.number(shard);
        }
    }

    record Moving(long queueId, MoveNotice notice) implements ShardNotice {
        @Override
        public void writeTo(Encoder out) {
            notice.writeTo(out.number(5).number(queueId));
        }
    }

    /** To the shard of an order key: the dead letter that it sent to this queue from this address holds it no more. */
    record DeadCopyGone(long queueId, long address) implements ShardNotice {
        @Override
        public void writeTo(Encoder out) {
            out.number(4).number(queueId).number(address);
        }
    }
}

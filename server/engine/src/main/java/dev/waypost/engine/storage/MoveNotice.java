package dev.waypost.engine.storage;

import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.message.IdHash;
import dev.waypost.engine.queue.TtlRaises;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.List;

/** What shards tell each other about a queue that moves. It is stored, so a code never changes. */
public sealed interface MoveNotice {
    static MoveNotice read(Decoder in) {
        int code = in.smallNumber();
        return switch (code) {
            case 1 -> new CopiesDropped(in.list(copy -> new DroppedCopy(QueuedMessage.read(copy), copy.number())));
            case 2 -> new CopiesPurged();
            case 3 ->
                new IdsCopied(
                        in.list(id -> new ExpiringId(new IdHash(id.hash(), id.hash()), id.number(), id.number())));
            case 4 -> new CaughtUp();
            case 5 -> new Flushed();
            case 6 -> new KeysLocked(in.list(key -> new LockedKey(key.hash(), key.number(), key.number())));
            case 7 -> new KeysReleased(in.list(Decoder::hash));
            case 8 -> new NextFailedWith(in.text());
            case 9 ->
                new HandedOver(
                        in.list(tail -> new Tail(tail.smallNumber(), tail.number())),
                        TtlRaises.read(in),
                        in.smallNumber());
            case 10 -> new Serving();
            case 11 -> new Settled();
            case 12 -> new Ended();
            case 13 -> new ConsumerTimedOut(in.number(), in.smallNumber(), in.text());
            default -> throw new IllegalArgumentException("no notice of a move has the code " + code);
        };
    }

    void writeTo(Encoder out);

    /** The address is the one that a dead copy was first sent from; 0 if the message is none. */
    record DroppedCopy(QueuedMessage queued, long deadCopyAddress) {}

    /** Held by the dead letter that was sent to that queue from that address, or else by a delivery if that is 0. */
    record LockedKey(long hash, long deadQueueId, long deadCopyAddress) {}

    record Tail(int priority, long offset) {}

    /** To the target: these messages have left the ready index since they were copied. */
    record CopiesDropped(List<DroppedCopy> copies) implements MoveNotice {
        @Override
        public void writeTo(Encoder out) {
            out.number(1).list(copies, (copy, list) -> {
                copy.queued().writeTo(list);
                list.number(copy.deadCopyAddress());
            });
        }
    }

    /** To the target: all of them have. */
    record CopiesPurged() implements MoveNotice {
        @Override
        public void writeTo(Encoder out) {
            out.number(2);
        }
    }

    /** To the target: some of the ids that the queue remembers. */
    record IdsCopied(List<ExpiringId> ids) implements MoveNotice {
        @Override
        public void writeTo(Encoder out) {
            out.number(3)
                    .list(
                            ids,
                            (id, list) -> list.hash(id.id().high())
                                    .hash(id.id().low())
                                    .number(id.value())
                                    .number(id.expiresAtMillis()));
        }
    }

    /** To the shard of the metadata: little is left to copy. */
    record CaughtUp() implements MoveNotice {
        @Override
        public void writeTo(Encoder out) {
            out.number(4);
        }
    }

    /** To the source: from now on, the sender forwards the queue's messages to the target. */
    record Flushed() implements MoveNotice {
        @Override
        public void writeTo(Encoder out) {
            out.number(5);
        }
    }

    /** To the target: order keys that none of the messages that it gets now will hold. */
    record KeysLocked(List<LockedKey> keys) implements MoveNotice {
        @Override
        public void writeTo(Encoder out) {
            out.number(6)
                    .list(
                            keys,
                            (key, list) -> list.hash(key.hash())
                                    .number(key.deadQueueId())
                                    .number(key.deadCopyAddress()));
        }
    }

    /** To the target: the deliveries that held these keys have been acked or dropped. */
    record KeysReleased(List<Long> hashes) implements MoveNotice {
        @Override
        public void writeTo(Encoder out) {
            out.number(7).list(hashes, (hash, list) -> list.hash(hash));
        }
    }

    /** To the target: what the consumer has said of the next message, which is to be dead-lettered. */
    record NextFailedWith(String error) implements MoveNotice {
        @Override
        public void writeTo(Encoder out) {
            out.number(8).text(error);
        }
    }

    /** To the target: it has all but the deliveries that are not acked. */
    record HandedOver(List<Tail> tails, TtlRaises ttlRaises, int consumerCount) implements MoveNotice {
        @Override
        public void writeTo(Encoder out) {
            out.number(9)
                    .list(tails, (tail, list) -> list.number(tail.priority()).number(tail.offset()));
            ttlRaises.writeTo(out);
            out.number(consumerCount);
        }
    }

    /** To the shard of the metadata: the target serves the queue. */
    record Serving() implements MoveNotice {
        @Override
        public void writeTo(Encoder out) {
            out.number(10);
        }
    }

    /** To the target: the source has nothing left. */
    record Settled() implements MoveNotice {
        @Override
        public void writeTo(Encoder out) {
            out.number(11);
        }
    }

    /** To the target or the source: a delivery that this consumer had from the other has timed out. */
    record ConsumerTimedOut(long connectionId, int channel, String tag) implements MoveNotice {
        @Override
        public void writeTo(Encoder out) {
            out.number(13).number(connectionId).number(channel).text(tag);
        }
    }

    /** To the shard of the metadata: the target has heard that the source has nothing left. */
    record Ended() implements MoveNotice {
        @Override
        public void writeTo(Encoder out) {
            out.number(12);
        }
    }
}

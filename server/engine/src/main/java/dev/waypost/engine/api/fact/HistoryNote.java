package dev.waypost.engine.api.fact;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.segment.Extent;
import org.jspecify.annotations.Nullable;

/** A fact that only history reads, and that changes no state. {@code by} is always the blob of an {@link Actor}. */
public sealed interface HistoryNote extends Fact {
    /** Null for a kind of note that a later version has added. */
    static @Nullable HistoryNote read(Decoder in) {
        return switch (in.smallNumber()) {
            case 1 -> new Published(in.number(), Extent.read(in), Extent.read(in));
            case 2 -> new Copied(in.number(), Extent.read(in), in.number(), in.flag(), Extent.read(in));
            case 3 -> new Unrouted(in.number(), in.flag());
            case 4 -> new NotEnqueued(in.number(), in.number(), in.flag());
            case 5 -> new Delayed(in.number(), in.number(), in.number());
            case 6 -> new DelayEnded(in.number(), in.flag(), Extent.read(in));
            case 7 -> new CancelRequested(in.hash(), Extent.read(in));
            case 8 -> new Prepared(in.number());
            case 9 -> new Checked(in.number(), in.smallNumber(), in.flag());
            case 10 -> new Undecided(in.number());
            case 11 -> new Decided(in.number(), in.flag(), Extent.read(in));
            case 12 -> new PrivacyEnded(in.number(), HistoryLevel.ofCode(in.smallNumber()), in.flag());
            case 13 -> new Shared(in.number(), Extent.read(in));
            default -> null;
        };
    }

    @Override
    default FactKind kind() {
        return FactKind.NOTED;
    }

    /** A note about the message that was published at an address. */
    sealed interface OfMessage extends HistoryNote {
        long address();
    }

    record Published(long hostId, Extent message, Extent by) implements OfMessage {
        @Override
        public long address() {
            return message.address();
        }

        @Override
        public void writeTo(Encoder out) {
            message.writeTo(out.number(1).number(hostId));
            by.writeTo(out);
        }
    }

    /**
     * A message was stored again: as a dead letter, or else as a resend, a redrive or a delayed or undecided copy.
     *
     * @param address where the message was first published
     */
    record Copied(long hostId, Extent copy, long address, boolean deadLetter, Extent by) implements OfMessage {
        @Override
        public void writeTo(Encoder out) {
            copy.writeTo(out.number(2).number(hostId));
            by.writeTo(out.number(address).flag(deadLetter));
        }
    }

    /**
     * A message that was published to several shards was stored on this one.
     *
     * @param address stands for the publish on all of them
     */
    record Shared(long address, Extent message) implements OfMessage {
        @Override
        public void writeTo(Encoder out) {
            message.writeTo(out.number(13).number(address));
        }
    }

    record Unrouted(long address, boolean returned) implements OfMessage {
        @Override
        public void writeTo(Encoder out) {
            out.number(3).number(address).flag(returned);
        }
    }

    /** A queue did not take a message: because it was a duplicate, or else because the queue was full. */
    record NotEnqueued(long address, long queueId, boolean duplicate) implements OfMessage {
        @Override
        public void writeTo(Encoder out) {
            out.number(4).number(address).number(queueId).flag(duplicate);
        }
    }

    /** A message was delayed. Its sequence number tells which cancellations came after it. */
    record Delayed(long address, long dueAtMillis, long number) implements OfMessage {
        @Override
        public void writeTo(Encoder out) {
            out.number(5).number(address).number(dueAtMillis).number(number);
        }
    }

    /** A delayed message was cancelled, or else routed. */
    record DelayEnded(long address, boolean cancelled, Extent by) implements OfMessage {
        @Override
        public void writeTo(Encoder out) {
            by.writeTo(out.number(6).number(address).flag(cancelled));
        }
    }

    /** A client cancelled all delayed messages with an id. */
    record CancelRequested(long idHash, Extent by) implements HistoryNote {
        @Override
        public void writeTo(Encoder out) {
            by.writeTo(out.number(7).hash(idHash));
        }
    }

    /** A message began to wait for its transaction's decision. */
    record Prepared(long address) implements OfMessage {
        @Override
        public void writeTo(Encoder out) {
            out.number(8).number(address);
        }
    }

    /** A check of the message's transaction was due. It was sent unless the check queue was deleted or full. */
    record Checked(long address, int count, boolean sent) implements OfMessage {
        @Override
        public void writeTo(Encoder out) {
            out.number(9).number(address).number(count).flag(sent);
        }
    }

    /** The last check of the message's transaction went unanswered. */
    record Undecided(long address) implements OfMessage {
        @Override
        public void writeTo(Encoder out) {
            out.number(10).number(address);
        }
    }

    /** A queue was deleted or its history level was relaxed. This level applies to the earlier messages. */
    record PrivacyEnded(long queueId, HistoryLevel level, boolean exclusive) implements HistoryNote {
        @Override
        public void writeTo(Encoder out) {
            out.number(12).number(queueId).number(level.code()).flag(exclusive);
        }
    }

    /** A prepared message was committed, or else rolled back. The actor is the broker if the decision came first. */
    record Decided(long address, boolean committed, Extent by) implements OfMessage {
        @Override
        public void writeTo(Encoder out) {
            by.writeTo(out.number(11).number(address).flag(committed));
        }
    }
}

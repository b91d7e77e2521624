package dev.waypost.engine.api.shard;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/**
 * A queue's move from one shard to another, as the metadata has it.
 *
 * @param shardCount how many shards there were when the phase began
 */
public record QueueMove(int source, int target, Phase phase, int shardCount) {
    /** Stored by their ordinals, so new phases are added at the end. */
    public enum Phase {
        /** One queue moves at a time. */
        WAITING,
        /** The source serves the queue, and the target builds a copy of its backlog. */
        COPYING,
        /** The queue is placed on the target, and the source sends the rest. */
        SWITCHING,
        /** The target serves the queue. The source still has deliveries that are not acked. */
        SETTLING
    }

    @SuppressWarnings("EnumOrdinal") // See the phases.
    public static QueueMove read(Decoder in) {
        return new QueueMove(in.smallNumber(), in.smallNumber(), Phase.values()[in.smallNumber()], in.smallNumber());
    }

    @SuppressWarnings("EnumOrdinal") // See the phases.
    public void writeTo(Encoder out) {
        out.number(source).number(target).number(phase.ordinal()).number(shardCount);
    }

    public boolean isUnderWay() {
        return phase == Phase.COPYING || phase == Phase.SWITCHING;
    }
}

package dev.waypost.engine.api.fact;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.function.IntFunction;

/** Why a message changed its delivery state. A message's history is made of these moves and their causes. */
public enum MoveCause {
    DELIVERED(1),
    ACKED(2),
    /** A {@code basic.nack} with requeue. */
    NACKED(3),
    /** Its channel closed or recovered, or the broker restarted. */
    RELEASED(4),
    REJECTED(5),
    EXPIRED(6),
    OVERFLOWED(7),
    DEAD_LETTERED(8),
    /** A {@code basic.reject} with requeue. */
    REJECTED_REQUEUE(9),
    /** Its consumer's connection ended without a close. */
    LOST(10),
    TIMED_OUT(11),
    /** Its consumer asked for it through the control exchange. */
    RETRY_ASKED(12),
    /** It reached its delivery limit, or its consumer declared it dead. */
    EXHAUSTED(13),
    /** An earlier message holds its order key. */
    BLOCKED(14),
    /** Its wait for a retry or for its key is over. */
    RESUMED(15),
    /** An operator removed it. */
    DISCARDED(16),
    /** An operator sent this dead letter back to its source queue. */
    REDRIVEN(17),
    /** It was the copy of an undecided two-phase message, which has now been committed or rolled back. */
    DECIDED(18),
    /** Its consumer closed or recovered the channel while working on it, and not for the first time. */
    ABANDONED(19),
    /** Its queue is moving, and the other shard has it, or has it no more. */
    HANDED_OVER(20),
    /** It has come from the shard that its queue has left. It was in no state here before. */
    TAKEN_OVER(21),
    /** It gets back the state that it had on that shard. */
    ARRIVED(22),
    /** It could not be read from disk, and was set aside. */
    DAMAGED(30),
    /** It had been set aside as damaged, and went back to its queue because it can be read again. */
    READABLE_AGAIN(31);

    private static final IntFunction<MoveCause> BY_CODE = EnumCodes.lookUp(values(), cause -> cause.code);

    private final int code;

    MoveCause(int code) {
        this.code = code;
    }

    static MoveCause read(Decoder in) {
        return BY_CODE.apply(in.smallNumber());
    }

    void writeTo(Encoder out) {
        out.number(code);
    }
}

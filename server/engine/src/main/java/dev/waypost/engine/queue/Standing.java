package dev.waypost.engine.queue;

import dev.waypost.engine.fact.Codes;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.function.IntFunction;

/** The state of a message once it has left the ready index. */
public enum Standing {
    /** Delivered to a client, and not yet acked, nacked or rejected. */
    OUT(1),
    /** Ready again, and delivered before the messages in the ready index. */
    RETURNED(2),
    /** Waiting to be read from disk and sent to the dead-letter exchange. */
    DYING(3),
    GONE(4),
    /** Queued but not ready: it waits, in a paged list, for a retry or for its order key. */
    PARKED(5);

    private static final IntFunction<Standing> BY_CODE = Codes.lookUp(values(), standing -> standing.code);

    private final int code;

    Standing(int code) {
        this.code = code;
    }

    static Standing read(Decoder in) {
        return BY_CODE.apply(in.smallNumber());
    }

    void writeTo(Encoder out) {
        out.number(code);
    }
}

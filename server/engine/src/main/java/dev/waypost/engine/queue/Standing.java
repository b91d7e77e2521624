package dev.waypost.engine.queue;

import dev.waypost.engine.fact.Codes;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.function.IntFunction;

/** Where a message stands once it has left the line. */
public enum Standing {
    /** With a client, and not settled. */
    OUT(1),
    /** Ready again, ahead of the line. */
    RETURNED(2),
    /** Waiting to be read from disk and sent to the dead-letter exchange. */
    DYING(3),
    GONE(4),
    /** Queued but not ready: waiting for a retry or behind its key, in a list on disk. */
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

package dev.waypost.engine.api.fact;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.function.IntFunction;

/** The state of a message once it has left the ready index. */
public enum DeliveryState {
    /** Delivered to a client, and not yet acked, nacked or rejected. */
    UNACKED(1),
    /** Ready again, and delivered before the messages in the ready index. */
    REQUEUED(2),
    /** Waiting to be read from disk and sent to the dead-letter exchange. */
    DEAD_LETTERING(3),
    REMOVED(4),
    /** Queued but not ready: it waits, in a paged list, for a retry or for its order key. */
    PARKED(5);

    private static final IntFunction<DeliveryState> BY_CODE =
            EnumCodes.lookUp(values(), deliveryState -> deliveryState.code);

    private final int code;

    DeliveryState(int code) {
        this.code = code;
    }

    static DeliveryState read(Decoder in) {
        return BY_CODE.apply(in.smallNumber());
    }

    void writeTo(Encoder out) {
        out.number(code);
    }
}

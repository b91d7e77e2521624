package dev.waypost.engine.feature.order;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/** The hash of an {@code x-order-key}, within one queue. */
record OrderKey(long queueId, long hash) {
    static OrderKey read(Decoder in) {
        return new OrderKey(in.number(), in.hash());
    }

    Encoder writeTo(Encoder out) {
        return out.number(queueId).hash(hash);
    }
}

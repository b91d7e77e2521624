package dev.waypost.engine.order;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/** The hash of an {@code x-order-key}, within one queue. */
record QueueKey(long queueId, long hash) {
    static QueueKey read(Decoder in) {
        return new QueueKey(in.number(), in.hash());
    }

    Encoder writeTo(Encoder out) {
        return out.number(queueId).hash(hash);
    }
}

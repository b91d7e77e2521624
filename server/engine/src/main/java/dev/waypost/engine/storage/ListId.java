package dev.waypost.engine.storage;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/** Identifies one paged list. Each family gives owner and key its own meaning, such as a queue id and an order key. */
record ListId(ListFamily family, long owner, long key) {
    static ListId read(Decoder in) {
        return new ListId(ListFamily.of(in.smallNumber()), in.number(), in.number());
    }

    static ListFamily familyOf(long indexId) {
        return ListFamily.of(Byte.toUnsignedInt((byte) indexId));
    }

    Encoder writeTo(Encoder out) {
        return out.number(family.code()).number(owner).number(key);
    }

    /** Seeds the checksums of its pages. Negative, unlike the id of any queue's index. */
    long indexId() {
        return Long.MIN_VALUE | ((31 * key + owner) << Byte.SIZE) | family.code();
    }
}

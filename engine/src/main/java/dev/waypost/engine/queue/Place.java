package dev.waypost.engine.queue;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.Entry;

/** One message in one queue: the lane of its priority, its offset in that lane, and its index entry. */
public record Place(int priority, long offset, Entry entry) {
    static Place read(Decoder in) {
        return new Place(in.smallNumber(), in.number(), Entry.read(in));
    }

    void writeTo(Encoder out) {
        entry.writeTo(out.number(priority).number(offset));
    }
}

package dev.waypost.cluster.folder;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/**
 * A file of a copy. Every node cuts the same journal at the same addresses, so two nodes' files of the journal with one
 * name and size serve alike.
 */
record Held(String name, long sizeBytes) {
    static Held read(Decoder in) {
        return new Held(in.text(), in.number());
    }

    void write(Encoder out) {
        out.text(name).number(sizeBytes);
    }
}

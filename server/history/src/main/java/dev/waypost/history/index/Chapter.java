package dev.waypost.history.index;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.journal.Stretch;

/**
 * A stretch, as the index knows it.
 *
 * @param firstStored the lowest address of a message that it makes known; a transaction's lie well before it
 */
public record Chapter(Stretch stretch, long firstStored) {
    static Chapter read(Decoder in) {
        return new Chapter(Stretch.read(in), in.number());
    }

    void writeTo(Encoder out) {
        stretch.writeTo(out);
        out.number(firstStored);
    }
}

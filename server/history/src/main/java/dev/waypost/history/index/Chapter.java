package dev.waypost.history.index;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.journal.Stretch;

/**
 * A block of the journal, as the search index records it.
 *
 * @param firstStored the lowest address of a message that is published in the block. A transaction's messages are
 *     stored well before their publish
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

package dev.waypost.history.index;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.journal.JournalBlock;

/**
 * A block of the journal, as the search index records it.
 *
 * @param lowestMessageAddress of the messages published in the block. A transaction stores its messages much earlier
 */
public record IndexBlock(JournalBlock journalBlock, long lowestMessageAddress) {
    static IndexBlock read(Decoder in) {
        return new IndexBlock(JournalBlock.read(in), in.number());
    }

    void writeTo(Encoder out) {
        journalBlock.writeTo(out);
        out.number(lowestMessageAddress);
    }
}

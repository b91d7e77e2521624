package dev.waypost.history.index;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.journal.JournalBlock;

/**
 * A block of the journal, as the search index records it.
 *
 * @param lowestMessageAddress the lowest address of a message that is published in the block. A transaction's messages are
 *     stored well before their publish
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

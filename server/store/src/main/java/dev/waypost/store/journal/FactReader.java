package dev.waypost.store.journal;

import dev.waypost.store.codec.Decoder;

/** Receives the facts of a checkpoint or of the journal, in order. */
public interface FactReader {
    /** The kind of an item that is not a fact but a blob: bytes that facts refer to by address. */
    int BLOB = 0;

    void read(int kind, Decoder fact);

    /** Reads one item, which is a kind and its bytes. Skips it if it is a blob. */
    default void readItem(Decoder items) {
        int kind = items.smallNumber();
        Decoder item = items.nested();
        if (kind != BLOB) {
            read(kind, item);
        }
    }

    default void readAll(Decoder items) {
        while (items.hasMore()) {
            readItem(items);
        }
    }
}

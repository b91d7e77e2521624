package dev.waypost.store.journal;

import java.util.function.Consumer;

/** Batches in the journal's order, which may be read only as they are needed. Each is valid until the next is given. */
public interface BatchSource {
    void forEach(Consumer<Batch> action);
}

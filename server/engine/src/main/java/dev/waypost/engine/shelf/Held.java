package dev.waypost.engine.shelf;

import dev.waypost.store.index.Entry;

/** A delayed or prepared message that is stored. Its wait begins with {@code start}, which a transaction runs as it commits. */
public record Held(Entry entry, Runnable start) {}

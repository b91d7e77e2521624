package dev.waypost.engine.shelf;

import dev.waypost.store.index.Entry;

/**
 * A delayed or prepared message that has been stored. Running {@code start} begins its wait; a transaction does that
 * when it commits.
 */
public record Held(Entry entry, Runnable start) {}

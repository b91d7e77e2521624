package dev.waypost.engine.feature;

import dev.waypost.store.index.IndexEntry;

/**
 * A delayed or prepared message that has been stored. Running {@code start} begins its wait; a transaction does that
 * when it commits.
 */
public record HeldMessage(IndexEntry entry, Runnable start) {}

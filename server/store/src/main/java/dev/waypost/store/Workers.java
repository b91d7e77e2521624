package dev.waypost.store;

import java.util.concurrent.Executor;

/**
 * Where the store's work runs. Each but {@code reads} runs its tasks one at a time, in order. A task that throws must
 * stop the broker.
 *
 * @param engine owns all state, and never blocks
 * @param journal writes and syncs batches
 * @param index reads and writes index pages
 * @param reads reads messages that have left memory
 * @param housekeeping writes checkpoints and compacts
 */
public record Workers(Executor engine, Executor journal, Executor index, Executor reads, Executor housekeeping) {}

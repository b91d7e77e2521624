package dev.waypost.store;

import java.util.concurrent.Executor;

/**
 * The threads on which the store's work runs. All but {@code reads} run their tasks one at a time, in order. A task
 * that throws must stop the broker.
 *
 * @param engine owns all state, and never blocks
 * @param journal writes and syncs batches
 * @param index reads and writes index pages
 * @param reads reads messages that have left memory
 * @param housekeeping writes checkpoints and compacts
 */
public record StoreExecutors(
        Executor engine, Executor journal, Executor index, Executor reads, Executor housekeeping) {}

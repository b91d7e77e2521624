package dev.waypost.store;

import dev.waypost.store.checkpoint.Retention;

/**
 * The store's sizes. Only tests have reason to change any but the retention.
 *
 * @param segmentBytes a journal file is complete once it is this long
 * @param checkpointBytes how much is written between checkpoints, and so about how much a restart replays
 * @param batchBytes the largest batch, unless a single item is larger
 * @param tailBytes how much of the journal's end stays in memory
 * @param residentEntries how many entries all indexes together keep in memory
 * @param sliceSize how many queues, or lists of one family, a checkpoint adds to its snapshot in one round
 * @param lingerMillis how long a batch that nothing waits for may linger, to share a later batch's fsync
 */
public record StoreSettings(
        Retention retention,
        long segmentBytes,
        long checkpointBytes,
        int batchBytes,
        int tailBytes,
        int residentEntries,
        int sliceSize,
        long lingerMillis) {

    public static StoreSettings withRetention(Retention retention) {
        // With the JVM's array header, a batch of this size still fits one 1 MiB region of a small heap.
        int batchBytes = (1 << 20) - 64;
        return new StoreSettings(retention, 64 << 20, 128 << 20, batchBytes, 24 << 20, 200_000, 500, 5);
    }
}

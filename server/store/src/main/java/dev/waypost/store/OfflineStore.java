package dev.waypost.store;

import dev.waypost.store.checkpoint.CheckpointFile;
import dev.waypost.store.checkpoint.Retention;
import dev.waypost.store.disk.Disk;
import java.util.random.RandomGenerator;

/** Creates a store for an offline tool such as salvage. All its work runs at once, on the caller's thread. */
public final class OfflineStore {
    public static final StoreSettings SETTINGS =
            StoreSettings.withRetention(new Retention(Long.MAX_VALUE, Long.MAX_VALUE));
    public static final StoreExecutors EXECUTORS =
            new StoreExecutors(Runnable::run, Runnable::run, Runnable::run, Runnable::run, Runnable::run);

    private OfflineStore() {}

    /**
     * Begins a journal on an empty disk. Until the store has written a checkpoint, a broker refuses that folder.
     *
     * @param address above 0 and above every address of the source folder, so that no old address gets a new meaning
     */
    public static Store create(Disk disk, long address, RandomGenerator random, long nowMillis) {
        JournalFiles.create(disk, address, random, nowMillis);
        Store store = new Store(disk, SETTINGS, EXECUTORS, random, nowMillis);
        store.replay((kind, fact) -> {});
        store.journal().setTime(nowMillis);
        disk.delete(CheckpointFile.NAME);
        disk.syncFolder();
        return store;
    }
}

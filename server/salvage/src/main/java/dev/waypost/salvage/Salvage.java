package dev.waypost.salvage;

import dev.waypost.engine.api.shard.Shards;
import dev.waypost.salvage.check.CheckedFolder;
import dev.waypost.store.OfflineStore;
import dev.waypost.store.Store;
import dev.waypost.store.disk.Disk;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.random.RandomGenerator;

/**
 * Recovers the state of a folder that may be damaged. Add its other shards, and then call {@link #check} or {@link
 * #writeTo}, once. What is written has one shard, so that no two can disagree on what is lost.
 */
public final class Salvage implements AutoCloseable {
    private final RandomGenerator random;
    private final long nowMillis;
    private final Set<String> caveats = new LinkedHashSet<>();
    private final RecoveredShard first;
    private final SortedMap<Integer, RecoveredShard> shards = new TreeMap<>();

    /**
     * Replays the first shard.
     *
     * @param scratchDisk an empty disk, for the indexes that replay builds
     */
    public Salvage(CheckedFolder folder, Disk scratchDisk, RandomGenerator random, long nowMillis) {
        this.random = random;
        this.nowMillis = nowMillis;
        first = new RecoveredShard(folder, scratchDisk, caveats, random, nowMillis);
        shards.put(Shards.METADATA, first);
    }

    /** How many shards the first one knows of. */
    public int shardCount() {
        return first.state.shards.count();
    }

    /** Replays another shard. Its copy of the definitions counts only where the first shard has lost one. */
    public void addShard(int shard, CheckedFolder folder, Disk scratchDisk) {
        shards.put(shard, new RecoveredShard(folder, scratchDisk, new HashSet<>(), random, nowMillis));
    }

    /** The shards whose files are from an earlier time than another's, as after a partial restore. */
    public List<Integer> outdatedShards() {
        return shards.values().stream()
                .filter(shard -> shards.values().stream()
                        .anyMatch(other -> !shard.hasGap
                                && !other.hasGap
                                && shard.state.isOlderThan(other.state, shard.journal.end())))
                .map(shard -> shard.state.shards.own())
                .toList();
    }

    /** Reads every live message, and reports what is intact and what is lost. */
    public SalvageReport check() {
        mendDefinitions();
        return new SalvageScan(shards, caveats, null).run(random);
    }

    /** Checks the folder, and writes its intact messages to an empty disk. */
    public SalvageReport writeTo(Disk target) {
        mendDefinitions();
        if (shards.size() > 1) {
            caveats.add("The new folder has all queues on one shard.");
        }
        try (Store store = OfflineStore.create(target, first.scratch.journal().endAddress() + 1, random, nowMillis)) {
            SalvagedFolderWriter writer = new SalvagedFolderWriter(store, first.state, random, nowMillis);
            SalvageReport report = new SalvageScan(shards, caveats, writer).run(random);
            writer.finish();
            return report;
        }
    }

    @Override
    public void close() {
        shards.values().forEach(RecoveredShard::close);
    }

    private void mendDefinitions() {
        List<RecoveredShard> withGaps =
                shards.values().stream().filter(shard -> shard.hasGap).toList();
        if (!withGaps.isEmpty()) {
            caveats.add(
                    "Part of the journal's record is lost. Whatever was declared, granted or deleted there is undone,"
                            + " and messages that were acknowledged there are delivered again.");
        }
        // Before any queue is made for orphans, which would take the id of a lost one.
        if (first.hasGap) {
            shards.values().forEach(shard -> shard.declareLostQueues(first));
        }
        for (RecoveredShard shard : shards.values()) {
            shard.copyTtlRaisesTo(first);
            shard.enqueueForwards(shards, caveats, nowMillis);
        }
        withGaps.forEach(shard -> shard.enqueueOrphans(first, nowMillis));
        first.fallbacks.ensureAdministrator(random);
    }
}

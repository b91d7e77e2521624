package dev.waypost.broker;

import dev.waypost.broker.cluster.ResourceAlarms;
import dev.waypost.broker.cluster.ResourceUsage;
import dev.waypost.engine.api.refusal.Refusal;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * Measures this node's disk and memory for the {@link ResourceAlarms}, and divides among its shards what they share.
 * The stores drop history while the disk is low, on a follower as on a leader.
 */
final class ResourceMonitor {
    private final LongSupplier freeBytes;
    private final long minFreeBytes;
    private final long maxStateBytes;
    private final long maxHistoryBytes;
    private final ResourceAlarms alarms;
    private final List<ShardRuntime> shards;

    /** The list of shards may grow. */
    ResourceMonitor(BrokerSettings settings, LongSupplier freeBytes, ResourceAlarms alarms, List<ShardRuntime> shards) {
        this.freeBytes = freeBytes;
        this.minFreeBytes = settings.minFreeDiskBytes();
        this.maxStateBytes = settings.engine().maxStateBytes();
        this.maxHistoryBytes = settings.store().retention().sizeBytes();
        this.alarms = alarms;
        this.shards = shards;
    }

    void check() {
        // Lifting an alarm takes a little more than the limit, so that it does not flap with every message.
        ResourceUsage last = alarms.ownUsage();
        long diskMargin = last != null && last.isLowOnDisk() ? Math.min(minFreeBytes / 16, 32 << 20) : 0;
        long memoryMargin = last != null && last.isLowOnMemory() ? maxStateBytes / 64 : 0;
        long free = freeBytes.getAsLong();
        long shortfall = Math.max(0, minFreeBytes + diskMargin - free);
        long state = stateBytes();
        // A single broker refuses growth by itself. A node has to apply whatever its leader had room for.
        boolean isLowOnMemory = alarms.isInCluster() && state > maxStateBytes - memoryMargin;
        alarms.updateOwn(new ResourceUsage(free, minFreeBytes, shortfall > 0, state, maxStateBytes, isLowOnMemory));
        int count = shards.size();
        // What one shard declares is copied to each other and to the router, so each may use only a part of what is
        // free.
        long freeState = Math.max(0, maxStateBytes - state) / (count + 1);
        for (ShardRuntime shard : shards) {
            shard.update(new ShardRuntime.Allowance(
                    count, count == 1 ? Long.MAX_VALUE : shard.usage().stateBytes() + freeState, shortfall));
        }
        if (count > 1) {
            shareHistory();
        }
    }

    /** Refuses more shards than there is memory for, since each has a copy of the metadata. */
    void requireRoomFor(int shardCount) {
        long neededBytes = (shardCount - shards.size() + (shards.size() == 1 ? 1 : 0)) * metadataBytes();
        if (neededBytes > maxStateBytes - stateBytes()) {
            throw Refusal.preconditionFailed(
                    "cannot have %d shards: their copies of the queues, exchanges and bindings take up to %d bytes more, beyond max-state-memory %d"
                            .formatted(shardCount, neededBytes, maxStateBytes));
        }
    }

    private long stateBytes() {
        long ofRouter = shards.size() == 1 ? 0 : metadataBytes();
        return ofRouter
                + shards.stream().mapToLong(shard -> shard.usage().stateBytes()).sum();
    }

    /** At most this much, since every shard's state includes it. */
    private long metadataBytes() {
        return shards.stream()
                .mapToLong(shard -> shard.usage().stateBytes())
                .min()
                .orElseThrow();
    }

    /** A shard may keep what the others leave, and at least an equal part. */
    private void shareHistory() {
        long[] kept =
                shards.stream().mapToLong(shard -> shard.store.historyBytes()).toArray();
        long unused = maxHistoryBytes - Arrays.stream(kept).sum();
        for (int shard = 0; shard < kept.length; shard++) {
            shards.get(shard).store.setHistoryBytes(Math.max(maxHistoryBytes / kept.length, kept[shard] + unused));
        }
    }
}

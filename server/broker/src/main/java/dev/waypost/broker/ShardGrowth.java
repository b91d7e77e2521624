package dev.waypost.broker;

import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.store.disk.StoreException;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Adds shards to a running broker. Any thread may ask, and the supervisor's thread does the work. */
final class ShardGrowth {
    static final String NOT_IN_A_CLUSTER = "a cluster has one shard; only a broker that runs alone can have more";

    private final LocalShards shards;
    private final ResourceMonitor resources;
    private final boolean isInCluster;
    private final Queue<Wanted> wanted = new ConcurrentLinkedQueue<>();

    private record Wanted(int shardCount, CompletableFuture<Void> started) {}

    ShardGrowth(LocalShards shards, ResourceMonitor resources, boolean isInCluster) {
        this.shards = shards;
        this.resources = resources;
        this.isInCluster = isInCluster;
    }

    /** Completes once this many shards run, so that the first one may be told of them. */
    CompletableFuture<Void> startUpTo(int shardCount) {
        Wanted next = new Wanted(shardCount, new CompletableFuture<>());
        wanted.add(next);
        return next.started();
    }

    void startWanted() {
        for (Wanted next = wanted.poll(); next != null; next = wanted.poll()) {
            try {
                start(next.shardCount());
                next.started().complete(null);
            } catch (Refusal refusal) {
                next.started().completeExceptionally(refusal);
            } catch (StoreException failure) {
                next.started()
                        .completeExceptionally(
                                ReplyCode.RESOURCE_ERROR.because("cannot add a shard: " + failure.getMessage()));
            }
        }
    }

    private void start(int shardCount) {
        if (shardCount > shards.all().size()) {
            if (isInCluster) {
                throw Refusal.preconditionFailed(NOT_IN_A_CLUSTER);
            }
            resources.requireRoomFor(shardCount);
        }
        while (shards.all().size() < shardCount) {
            shards.startNext();
        }
    }
}

package dev.waypost.broker;

import dev.waypost.engine.StandbyEngine;
import dev.waypost.engine.api.Engine;
import dev.waypost.store.Store;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One shard in this process: its store, its state, and the thread that owns both. */
final class ShardRuntime {
    final EngineThread thread;
    final Store store;
    private volatile @Nullable StandbyEngine standby;
    private volatile Usage usage;
    /** These two are what the latest {@link #update} has seen. */
    private long updatedAtAddress = -1;

    private @Nullable Allowance allowance;

    /** What a shard takes of the totals that all share. */
    record Usage(long stateBytes, long inFlightCount) {}

    /**
     * What it may take.
     *
     * @param shortfallBytes how much of the disk it has to free
     */
    record Allowance(int shardCount, long stateBytes, long shortfallBytes) {}

    /** Recovers the state. The thread must be the store's, and must not run yet. */
    ShardRuntime(EngineThread thread, Store store, int maxFeatureLevel) {
        this.thread = thread;
        this.store = store;
        this.standby = new StandbyEngine(store, maxFeatureLevel);
        this.usage = new Usage(standby().stateBytes(), 0);
    }

    StandbyEngine standby() {
        return Objects.requireNonNull(standby);
    }

    /** Lets go of the state. Call it once the thread has ended. */
    void release() {
        standby = null;
    }

    /** As of the latest {@link #update} that its thread has run. */
    Usage usage() {
        return usage;
    }

    /** Passes the allowance on, and has the usage measured. An idle shard is not woken. For one thread at a time. */
    void update(Allowance wanted) {
        long address = store.journal().releasedAddress();
        if (address == updatedAtAddress && wanted.equals(allowance)) {
            return;
        }
        updatedAtAddress = address;
        allowance = wanted;
        thread.execute(() -> {
            store.shareCachesAmong(wanted.shardCount());
            store.checkpointer().setShortfall(wanted.shortfallBytes());
            Optional<Engine> engine = thread.engine();
            engine.ifPresent(leader -> leader.setStateShare(wanted.stateBytes()));
            usage = new Usage(
                    standby().stateBytes(), engine.map(Engine::inFlightCount).orElse(0L));
        });
    }

    /** Makes the next {@link #update} reach an engine that has just taken over. */
    void promoted() {
        allowance = null;
    }
}

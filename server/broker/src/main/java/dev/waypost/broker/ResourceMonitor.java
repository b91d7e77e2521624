package dev.waypost.broker;

import dev.waypost.broker.cluster.ResourceAlarms;
import dev.waypost.broker.cluster.ResourceUsage;
import dev.waypost.engine.StandbyEngine;
import dev.waypost.store.Store;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;

/**
 * Measures this node's disk and memory for the {@link ResourceAlarms}, and has the store drop history while the disk is
 * low, on a follower as on a leader.
 */
final class ResourceMonitor {
    private final LongSupplier freeBytes;
    private final long minFreeBytes;
    private final long maxStateBytes;
    private final ResourceAlarms alarms;
    private final Executor engineThread;
    private final Store store;
    private final StandbyEngine standby;
    private volatile long stateBytes;

    /** Create it before the engine's thread runs. */
    ResourceMonitor(
            BrokerSettings settings,
            LongSupplier freeBytes,
            ResourceAlarms alarms,
            Executor engineThread,
            Store store,
            StandbyEngine standby) {
        this.freeBytes = freeBytes;
        this.minFreeBytes = settings.minFreeDiskBytes();
        this.maxStateBytes = settings.engine().maxStateBytes();
        this.alarms = alarms;
        this.engineThread = engineThread;
        this.store = store;
        this.standby = standby;
        this.stateBytes = standby.stateBytes();
    }

    void check() {
        // Lifting an alarm takes a little more than the limit, so that it does not flap with every message.
        ResourceUsage last = alarms.ownUsage();
        long diskMargin = last != null && last.isLowOnDisk() ? Math.min(minFreeBytes / 16, 32 << 20) : 0;
        long memoryMargin = last != null && last.isLowOnMemory() ? maxStateBytes / 64 : 0;
        long free = freeBytes.getAsLong();
        long shortfall = Math.max(0, minFreeBytes + diskMargin - free);
        long state = stateBytes;
        // A single broker refuses growth by itself. A node has to apply whatever its leader had room for.
        boolean isLowOnMemory = alarms.isInCluster() && state > maxStateBytes - memoryMargin;
        alarms.updateOwn(new ResourceUsage(free, minFreeBytes, shortfall > 0, state, maxStateBytes, isLowOnMemory));
        engineThread.execute(() -> {
            store.checkpointer().setShortfall(shortfall);
            stateBytes = standby.stateBytes();
        });
    }
}

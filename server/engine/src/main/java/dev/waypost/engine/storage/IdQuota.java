package dev.waypost.engine.storage;

import dev.waypost.engine.api.budget.FairShare;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.runtime.StateMemory;
import org.agrona.collections.Object2LongCounterMap;

/** Keeps one kind of remembered ids within its setting and the memory for state, with a fair share for each host. */
final class IdQuota {
    /** In an {@link IdTable}, whose slots take 16 bytes and are about two thirds full. */
    private static final int ID_BYTES = 24;

    private final Topology topology;
    private final Object2LongCounterMap<StateMemory.HostAccount> countByHost = new Object2LongCounterMap<>(0);
    private long count;
    private String setting = "";
    private long maxCount = Long.MAX_VALUE;

    IdQuota(Topology topology) {
        this.topology = topology;
    }

    void limitTo(String name, long max) {
        setting = name;
        maxCount = max;
    }

    /** The count is negative for ids that are removed. */
    void add(StateMemory.HostAccount host, long ids) {
        count += ids;
        countByHost.addAndGet(host, ids);
        host.add(ids * ID_BYTES);
    }

    boolean hasRoom(StateMemory.HostAccount host, long ids) {
        return isWithinSetting(host, ids) && host.hasRoom(ids * ID_BYTES);
    }

    /**
     * Refuses ids for which there is no room. It reserves nothing.
     *
     * @param moreBytes the memory that is needed besides that of the ids
     * @param action completes the words "cannot …"
     */
    void require(StateMemory.HostAccount host, long ids, long moreBytes, String action) {
        if (!isWithinSetting(host, ids)) {
            throw Refusal.preconditionFailed(
                    "cannot %s: %s".formatted(action, FairShare.reached(setting, maxCount, count + ids - 1)));
        }
        host.require(ids * ID_BYTES + moreBytes, () -> action);
    }

    private boolean isWithinSetting(StateMemory.HostAccount host, long ids) {
        int hosts = topology.hostCount();
        long held = countByHost.get(host);
        return hosts <= 1
                ? count + ids <= maxCount
                : held + ids <= FairShare.guaranteed(maxCount, hosts) || FairShare.allows(maxCount, count, held, ids);
    }
}

package dev.waypost.engine.storage;

import dev.waypost.engine.api.message.IdHash;
import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.runtime.StateMemory;
import java.util.NavigableSet;
import java.util.function.LongConsumer;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Remembered ids that belong to virtual hosts: durably in one list for each host, in order of arrival, and for look-up in
 * a table built from those. The list of no host, {@code 0}, has what release 0.1 stored.
 */
public final class ExpiringIdSet {
    /** Of every list. A list's key is its host's id. */
    public static final long OWNER = 0;

    private final PagedLists<ExpiringId> lists;
    private final IdQuota quota;
    private final Topology topology;
    private final IdTable table = new IdTable();
    /** A list outlives its host, and has to give its memory back to the account that it took it from. */
    private final Long2ObjectHashMap<StateMemory.HostAccount> accounts = new Long2ObjectHashMap<>();

    public ExpiringIdSet(PagedLists<ExpiringId> lists, String setting, long maxCount, Topology topology) {
        this.lists = lists;
        this.quota = new IdQuota(setting, maxCount, topology::hostCount);
        this.topology = topology;
        for (long hostId : hostIds()) {
            lists.readAll(OWNER, hostId, table::put);
            count(hostId, countIn(hostId));
        }
    }

    /** The value of an id, or {@link IdTable#ABSENT}. */
    public long find(IdHash id) {
        return table.get(id);
    }

    public boolean isEmpty() {
        return lists.elementCount() == 0;
    }

    /** The hosts that have ids, in ascending order. A view, which the caller must not change. */
    public NavigableSet<Long> hostIds() {
        return lists.sortedKeys(OWNER);
    }

    public long countIn(long hostId) {
        return lists.size(OWNER, hostId);
    }

    public boolean hasRoom(long hostId, long ids) {
        return quota.hasRoom(accountOf(hostId), ids);
    }

    /** See {@link IdQuota#require}. */
    public void requireRoom(long hostId, long ids, String action) {
        quota.require(accountOf(hostId), ids, action);
    }

    public void add(long hostId, ExpiringId id) {
        lists.append(OWNER, hostId, id, true);
        table.put(id);
        count(hostId, 1);
    }

    /** Null if the host has none, or while it is on its way from disk. */
    public @Nullable ExpiringId oldest(long hostId) {
        return lists.peek(OWNER, hostId);
    }

    /** Told a host's id when its {@link #oldest} has arrived. */
    public void whenLoaded(LongConsumer listener) {
        lists.whenLoaded((owner, hostId) -> listener.accept(hostId));
    }

    /** Forgets the {@link #oldest}, which the caller has seen. */
    public void forget(long hostId, ExpiringId oldest) {
        table.remove(oldest);
        count(hostId, -1);
        lists.advance(OWNER, hostId, 1);
        if (!lists.exists(OWNER, hostId)) {
            accounts.remove(hostId);
        }
    }

    /** Makes the {@link #oldest}, which the caller has seen, the newest. */
    public void moveToEnd(long hostId, ExpiringId oldest) {
        lists.append(OWNER, hostId, oldest, false);
        lists.advance(OWNER, hostId, 1);
    }

    private void count(long hostId, long ids) {
        quota.add(accounts.computeIfAbsent(hostId, topology::memoryOf), ids);
    }

    private StateMemory.HostAccount accountOf(long hostId) {
        StateMemory.HostAccount known = accounts.get(hostId);
        return known != null ? known : topology.memoryOf(hostId);
    }
}

package dev.waypost.engine.storage;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.message.IdHash;
import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.runtime.StateMemory.HostAccount;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Ids that are remembered for a while, each with a value: de-duplication ids, cancellations of delayed messages, or
 * two-phase decisions. Each id belongs to a <em>scope</em>, which is the id of a queue or of a virtual host. A scope's ids
 * are durable in a paged list, in order of arrival, and are looked up in a table that a start builds from the lists.
 *
 * <p>An {@link IdExpiryTimer} removes ids that expire in order of arrival. Other ids need a {@link #sweep}.
 */
public final class ExpiringIdSet {
    /** The owner of all lists of a set by host, whose keys are the hosts' ids. Release 0.1 used only the key 0. */
    public static final long OWNER = 0;

    /** The key of a queue's list, whose owner is the queue's id. */
    private static final long ONLY_LIST = 0;
    /** The heap of a queue's table and list, without their ids. */
    private static final int QUEUE_SCOPE_BYTES = 900;

    private final PagedLists<ExpiringId> lists;
    private final IdQuota quota;
    private final LongFunction<HostAccount> accountOfScope;
    /** Hosts share a table, since the host is hashed into each id. Null if each queue has its own. */
    private final @Nullable IdTable sharedTable;
    /** The scopes that have ids. */
    private final Long2ObjectHashMap<Scope> scopes = new Long2ObjectHashMap<>();

    public static ExpiringIdSet byHost(PagedLists<ExpiringId> lists, String setting, long maxCount, Topology topology) {
        ExpiringIdSet ids = new ExpiringIdSet(
                lists, new IdQuota(setting, maxCount, topology), topology::memoryOf, new IdTable(OWNER));
        lists.sortedKeys(OWNER).forEach(ids::load);
        return ids;
    }

    /** Deleting a queue removes its ids. */
    public static ExpiringIdSet byQueue(
            PagedLists<ExpiringId> lists, String setting, long maxCount, Topology topology, QueueRegistry queues) {
        ExpiringIdSet ids = new ExpiringIdSet(
                lists,
                new IdQuota(setting, maxCount, topology),
                queueId -> requireNonNull(queues.find(queueId)).memory(),
                null);
        lists.owners().stream().filter(queueId -> queues.find(queueId) != null).forEach(ids::load);
        queues.onDeletion(queue -> ids.dropFirst(queue.id(), ids.countIn(queue.id())));
        return ids;
    }

    private ExpiringIdSet(
            PagedLists<ExpiringId> lists,
            IdQuota quota,
            LongFunction<HostAccount> accountOfScope,
            @Nullable IdTable sharedTable) {
        this.lists = lists;
        this.quota = quota;
        this.accountOfScope = accountOfScope;
        this.sharedTable = sharedTable;
    }

    /** The value of an id in a set by host, or {@link IdTable#ABSENT}. */
    public long find(IdHash id) {
        return requireNonNull(sharedTable).get(id);
    }

    /** The value of an id in a set by queue, or {@link IdTable#ABSENT}. */
    public long find(long queueId, IdHash id) {
        Scope scope = scopes.get(queueId);
        return scope == null ? IdTable.ABSENT : scope.table.get(id);
    }

    public boolean isEmpty() {
        return scopes.isEmpty();
    }

    /** The memory that the scope's next id needs besides its own. */
    public int bytesToOpen(long scopeId) {
        return scopes.containsKey(scopeId) ? 0 : scopeBytes();
    }

    /** Refuses ids for which the scope's host has no room. See {@link IdQuota#require}. */
    public void requireRoom(long scopeId, long ids, long moreBytes, String action) {
        quota.require(accountOf(scopeId), ids, moreBytes, action);
    }

    public void add(long scopeId, ExpiringId id, boolean durable) {
        lists.append(ownerOf(scopeId), keyOf(scopeId), id, durable);
        Scope scope = open(scopeId);
        scope.table.put(id);
        quota.add(scope.account, 1);
    }

    /** The next host after this one that has ids, or else 0. */
    public long hostAfter(long hostId) {
        return Objects.requireNonNullElse(lists.sortedKeys(OWNER).higher(hostId), 0L);
    }

    /** Removes the scope's oldest id if it has expired by then. Otherwise it becomes the newest. */
    public void sweep(long scopeId, LongSupplier upToMillis) {
        ExpiringId oldest = oldest(scopeId);
        if (oldest != null && oldest.expiresAtMillis() <= upToMillis.getAsLong()) {
            remove(scopeId, List.of(oldest));
        } else if (oldest != null) {
            lists.append(ownerOf(scopeId), keyOf(scopeId), oldest, false);
            lists.advance(ownerOf(scopeId), keyOf(scopeId), 1);
        }
    }

    Set<Long> scopeIds() {
        return scopes.keySet();
    }

    long countIn(long scopeId) {
        return lists.size(ownerOf(scopeId), keyOf(scopeId));
    }

    boolean hasRoom(long scopeId, long ids) {
        return quota.hasRoom(accountOf(scopeId), ids);
    }

    /** Null if the scope has no ids, or while the oldest is being read from disk. */
    @Nullable
    ExpiringId oldest(long scopeId) {
        return lists.peek(ownerOf(scopeId), keyOf(scopeId));
    }

    /** The listener is given a scope's id when its {@link #oldest} has been read. */
    void whenLoaded(LongConsumer listener) {
        lists.whenLoaded((owner, key) -> listener.accept(sharedTable == null ? owner : key));
    }

    /** The scope's ids from the oldest on, as far as they are in memory. */
    Stream<ExpiringId> upcoming(long scopeId) {
        return lists.upcoming(ownerOf(scopeId), keyOf(scopeId));
    }

    /** Removes these ids, which must be the scope's oldest. */
    void remove(long scopeId, List<ExpiringId> oldest) {
        oldest.forEach(id -> open(scopeId).table.remove(id));
        dropFirst(scopeId, oldest.size());
    }

    private void load(long scopeId) {
        Scope scope = open(scopeId);
        lists.readAll(ownerOf(scopeId), keyOf(scopeId), scope.table::put);
        quota.add(scope.account, countIn(scopeId));
    }

    private Scope open(long scopeId) {
        Scope scope = scopes.get(scopeId);
        if (scope == null) {
            scope = new Scope(sharedTable != null ? sharedTable : new IdTable(scopeId), accountOfScope.apply(scopeId));
            scopes.put(scopeId, scope);
            scope.account.add(scopeBytes());
        }
        return scope;
    }

    private void dropFirst(long scopeId, long count) {
        Scope scope = scopes.get(scopeId);
        if (scope == null) {
            return;
        }
        if (count > 0) {
            lists.advance(ownerOf(scopeId), keyOf(scopeId), count);
            quota.add(scope.account, -count);
        }
        if (countIn(scopeId) == 0) {
            scopes.remove(scopeId);
            scope.account.add(-scopeBytes());
        }
    }

    private HostAccount accountOf(long scopeId) {
        Scope scope = scopes.get(scopeId);
        return scope != null ? scope.account : accountOfScope.apply(scopeId);
    }

    private long ownerOf(long scopeId) {
        return sharedTable == null ? scopeId : OWNER;
    }

    private long keyOf(long scopeId) {
        return sharedTable == null ? ONLY_LIST : scopeId;
    }

    private int scopeBytes() {
        return sharedTable == null ? QUEUE_SCOPE_BYTES : 0;
    }

    /** A host's ids outlive the host, and have to give their memory back to the account that they took it from. */
    private record Scope(IdTable table, HostAccount account) {}
}

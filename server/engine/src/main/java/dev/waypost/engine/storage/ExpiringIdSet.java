package dev.waypost.engine.storage;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.message.IdHash;
import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.runtime.StateMemory.HostAccount;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Ids that are remembered for a while, each with a value: de-duplication ids, cancellations of delayed messages, or
 * two-phase decisions. Each id belongs to a <em>scope</em>, which is the id of a queue or of a virtual host. A scope's
 * ids are durable in a paged list, in order of arrival, and are looked up in a table. Recovery builds the table from
 * the lists, and then facts keep it up to date, so a follower has it ready.
 *
 * <p>An {@link IdExpiryTimer} removes ids that expire in order of arrival. Other ids need a {@link #sweep}.
 */
public final class ExpiringIdSet {
    /** The owner of all lists of a set by host, whose keys are the hosts' ids. Release 0.1 used only the key 0. */
    public static final long OWNER = 0;

    /** The key of a queue's list, whose owner is the queue's id. */
    public static final long ONLY_LIST = 0;
    /** The heap of a queue's table and list, without their ids. */
    private static final int QUEUE_SCOPE_BYTES = 900;

    private final PagedLists<ExpiringId> lists;
    private final Consumer<RememberedIds.IdsForgotten> record;
    private final IdQuota quota;
    private final LongFunction<HostAccount> accountOfScope;
    /** Hosts share a table, since the host is hashed into each id. Null if each queue has its own. */
    private final @Nullable IdTable sharedTable;
    /** The scopes that have ids. */
    private final Long2ObjectHashMap<Scope> scopes = new Long2ObjectHashMap<>();

    private boolean isLoaded;

    static ExpiringIdSet byHost(
            PagedLists<ExpiringId> lists, Consumer<RememberedIds.IdsForgotten> record, Topology topology) {
        return new ExpiringIdSet(lists, record, topology, topology::memoryOf, new IdTable(OWNER));
    }

    /** Deleting a queue removes its ids. */
    static ExpiringIdSet byQueue(
            PagedLists<ExpiringId> lists,
            Consumer<RememberedIds.IdsForgotten> record,
            Topology topology,
            QueueRegistry queues) {
        queues.onDeletion(queue -> lists.dropAll(queue.id()));
        LongFunction<HostAccount> accountOfQueue = queueId -> {
            Queue queue = queues.find(queueId);
            return queue != null ? queue.memory() : topology.memoryOf(OWNER);
        };
        return new ExpiringIdSet(lists, record, topology, accountOfQueue, null);
    }

    private ExpiringIdSet(
            PagedLists<ExpiringId> lists,
            Consumer<RememberedIds.IdsForgotten> record,
            Topology topology,
            LongFunction<HostAccount> accountOfScope,
            @Nullable IdTable sharedTable) {
        this.lists = lists;
        this.record = record;
        this.quota = new IdQuota(topology);
        this.accountOfScope = accountOfScope;
        this.sharedTable = sharedTable;
    }

    /** Builds the table, unless that has been done. Blocks, so it is only for the end of recovery. */
    public void load() {
        if (!isLoaded) {
            isLoaded = true;
            (sharedTable == null ? lists.owners() : lists.keys(OWNER)).forEach(this::load);
            lists.whenChanged(new TableUpdater());
        }
    }

    /** Sets how many ids {@link #requireRoom} allows, and the setting that its refusals name. */
    public void limitTo(String setting, long maxCount) {
        quota.limitTo(setting, maxCount);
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

    List<Long> scopeIds() {
        return List.copyOf(scopes.keySet());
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
        lists.whenLoaded((owner, key) -> listener.accept(scopeIdOf(owner, key)));
    }

    /** The scope's ids from the oldest on, as far as they are in memory. */
    Stream<ExpiringId> upcoming(long scopeId) {
        return lists.upcoming(ownerOf(scopeId), keyOf(scopeId));
    }

    /** Removes these ids, which must be the scope's oldest. */
    void remove(long scopeId, List<ExpiringId> oldest) {
        if (!oldest.isEmpty()) {
            ListId list = lists.idOf(ownerOf(scopeId), keyOf(scopeId));
            record.accept(new RememberedIds.IdsForgotten(list, IdTable.entriesOf(oldest)));
            lists.advance(list.owner(), list.key(), oldest.size());
        }
    }

    void applyForgotten(ListId list, ByteBuffer entries) {
        Scope scope = scopes.get(scopeIdOf(list.owner(), list.key()));
        // There is none during recovery, which builds the table afterwards from what is left.
        if (scope != null) {
            scope.table.removeAll(entries);
        }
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

    private HostAccount accountOf(long scopeId) {
        Scope scope = scopes.get(scopeId);
        return scope != null ? scope.account : accountOfScope.apply(scopeId);
    }

    private long scopeIdOf(long owner, long key) {
        return sharedTable == null ? owner : key;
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

    private final class TableUpdater implements PagedLists.ChangeListener<ExpiringId> {
        @Override
        public void appended(ListId list, ExpiringId id) {
            Scope scope = open(scopeIdOf(list.owner(), list.key()));
            scope.table.put(id);
            quota.add(scope.account, 1);
        }

        @Override
        public void advanced(ListId list, long count) {
            long scopeId = scopeIdOf(list.owner(), list.key());
            Scope scope = requireNonNull(scopes.get(scopeId));
            quota.add(scope.account, -count);
            if (countIn(scopeId) == 0) {
                scopes.remove(scopeId);
                scope.account.add(-scopeBytes());
            }
        }
    }

    /** A host's ids outlive the host, and have to give their memory back to the account that they took it from. */
    private record Scope(IdTable table, HostAccount account) {}
}

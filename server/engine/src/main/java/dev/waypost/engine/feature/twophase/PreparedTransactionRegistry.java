package dev.waypost.engine.feature.twophase;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.view.CheckSchedule;
import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.engine.runtime.StateMemory;
import dev.waypost.store.checkpoint.IncrementalSnapshotter;
import dev.waypost.store.checkpoint.Snapshot;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** All open two-phase transactions. They count as memory for state; their messages' bodies stay on disk. */
public final class PreparedTransactionRegistry {
    private final FactRecorder recorder;
    private final Topology topology;
    private final Map<TransactionId, PreparedTransaction> open = new HashMap<>();
    private final Map<Long, HostTransactions> byHost = new TreeMap<>();
    private final IncrementalSnapshotter<PreparedTransaction> snapshotter =
            new IncrementalSnapshotter<>(PreparedTransaction::addTo);

    public PreparedTransactionRegistry(FactRecorder recorder, Topology topology) {
        this.recorder = recorder;
        this.topology = topology;
    }

    public @Nullable PreparedTransaction find(TransactionId id) {
        return open.get(id);
    }

    /** By host, and the oldest first. */
    public List<PreparedTransaction> all() {
        return byHost.keySet().stream().flatMap(hostId -> in(hostId).stream()).toList();
    }

    /** The oldest first. A view, which the caller must not change. */
    Collection<PreparedTransaction> in(long hostId) {
        HostTransactions host = byHost.get(hostId);
        return host == null ? List.of() : host.byAddress.values();
    }

    /** How many messages of a host wait for a decision and are still being checked. */
    public long preparedIn(long hostId) {
        HostTransactions host = byHost.get(hostId);
        return host == null ? 0 : host.messageCount - host.undecidedCount;
    }

    /** How many messages of a host still wait for a decision after their last check. */
    public long undecidedIn(long hostId) {
        HostTransactions host = byHost.get(hostId);
        return host == null ? 0 : host.undecidedCount;
    }

    public PreparedTransaction add(TransactionId id, CheckSchedule checkSchedule, PreparedMessage message) {
        recorder.record(new PreparedTransactionFacts.Prepared(id, checkSchedule, message), this, true);
        return get(id);
    }

    public void addUndecidedCopy(TransactionId id, PreparedTransaction.UndecidedCopy copy) {
        recorder.record(new PreparedTransactionFacts.CopiedToUndecided(id, copy), this, true);
    }

    public void addTo(Snapshot snapshot) {
        snapshotter.begin(snapshot);
    }

    /** The hosts that have open transactions. */
    List<Long> hostIds() {
        return List.copyOf(byHost.keySet());
    }

    void checked(TransactionId id, CheckSchedule checkSchedule) {
        recorder.record(new PreparedTransactionFacts.TransactionChecked(id, checkSchedule), this, true);
    }

    void close(TransactionId id) {
        recorder.record(new PreparedTransactionFacts.TransactionClosed(id), this, true);
    }

    PreparedTransaction get(TransactionId id) {
        return requireNonNull(open.get(id), "a fact names a transaction that is not open");
    }

    void applyPrepared(TransactionId id, CheckSchedule checkSchedule, PreparedMessage message) {
        PreparedTransaction transaction =
                open.computeIfAbsent(id, unused -> new PreparedTransaction(id, checkSchedule, snapshotter));
        transaction.setCheckSchedule(checkSchedule);
        transaction.add(message);
        HostTransactions host =
                byHost.computeIfAbsent(id.hostId(), hostId -> new HostTransactions(topology.memoryOf(hostId)));
        host.byAddress.put(transaction.address(), transaction);
        host.messageCount++;
        host.memory.add(PreparedMessage.memoryBytesOf(message.head()));
    }

    void applyUndecidedCopy(TransactionId id, PreparedTransaction.UndecidedCopy copy) {
        get(id).addCopy(copy);
        hostOf(id).undecidedCount++;
    }

    void applyClosed(TransactionId id) {
        PreparedTransaction transaction = get(id);
        transaction.close();
        open.remove(id);
        HostTransactions host = hostOf(id);
        host.byAddress.remove(transaction.address());
        host.messageCount -= transaction.messages().size();
        host.undecidedCount -= transaction.copies().size();
        transaction.messages().forEach(message -> host.memory.add(-PreparedMessage.memoryBytesOf(message.head())));
        if (host.byAddress.isEmpty()) {
            byHost.remove(id.hostId());
        }
    }

    private HostTransactions hostOf(TransactionId id) {
        return requireNonNull(byHost.get(id.hostId()));
    }

    private static final class HostTransactions {
        final StateMemory.HostAccount memory;
        final Map<Long, PreparedTransaction> byAddress = new TreeMap<>();
        long messageCount;
        long undecidedCount;

        HostTransactions(StateMemory.HostAccount memory) {
            this.memory = memory;
        }
    }
}

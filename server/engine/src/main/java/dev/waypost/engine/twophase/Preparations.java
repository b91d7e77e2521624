package dev.waypost.engine.twophase;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.budget.StateMemory;
import dev.waypost.engine.fact.Recorder;
import dev.waypost.engine.topology.Topology;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.checkpoint.Sweep;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** All open two-phase transactions. They count as memory for state; their messages' bodies stay on disk. */
public final class Preparations {
    private final Recorder recorder;
    private final Topology topology;
    private final Map<TransactionId, Preparation> open = new HashMap<>();
    private final Map<Long, OfHost> byHost = new TreeMap<>();
    private final Sweep<Preparation> sweep = new Sweep<>(Preparation::describe);

    public Preparations(Recorder recorder, Topology topology) {
        this.recorder = recorder;
        this.topology = topology;
    }

    public @Nullable Preparation find(TransactionId id) {
        return open.get(id);
    }

    /** By host, and the oldest first. */
    public List<Preparation> all() {
        return byHost.keySet().stream().flatMap(hostId -> in(hostId).stream()).toList();
    }

    /** The oldest first. A view, which the caller must not change. */
    public Collection<Preparation> in(long hostId) {
        OfHost host = byHost.get(hostId);
        return host == null ? List.of() : host.byAddress.values();
    }

    /** How many messages of a host wait for a decision and are still being checked. */
    public long preparedIn(long hostId) {
        OfHost host = byHost.get(hostId);
        return host == null ? 0 : host.messageCount - host.setAsideCount;
    }

    /** How many messages of a host still wait for a decision after their last check. */
    public long undecidedIn(long hostId) {
        OfHost host = byHost.get(hostId);
        return host == null ? 0 : host.setAsideCount;
    }

    public Preparation add(TransactionId id, Preparation.Asking asking, PreparedMessage message) {
        recorder.record(new PreparationFacts.Prepared(id, asking, message), this, true);
        return get(id);
    }

    public void setAside(TransactionId id, Preparation.Copy copy) {
        recorder.record(new PreparationFacts.SetAside(id, copy), this, true);
    }

    public void describe(Snapshot snapshot) {
        sweep.begin(snapshot);
    }

    /** The hosts that have open transactions. */
    List<Long> hostIds() {
        return List.copyOf(byHost.keySet());
    }

    void checked(TransactionId id, Preparation.Asking asking) {
        recorder.record(new PreparationFacts.Checked(id, asking), this, true);
    }

    void close(TransactionId id) {
        recorder.record(new PreparationFacts.Closed(id), this, true);
    }

    Preparation get(TransactionId id) {
        return requireNonNull(open.get(id), "a fact names a transaction that is not open");
    }

    void applyPrepared(TransactionId id, Preparation.Asking asking, PreparedMessage message) {
        Preparation preparation = open.computeIfAbsent(id, unused -> new Preparation(id, asking, sweep));
        preparation.setAsking(asking);
        preparation.add(message);
        OfHost host = byHost.computeIfAbsent(id.hostId(), hostId -> new OfHost(topology.memoryOf(hostId)));
        host.byAddress.put(preparation.address(), preparation);
        host.messageCount++;
        host.memory.add(PreparedMessage.weightOf(message.head()));
    }

    void applySetAside(TransactionId id, Preparation.Copy copy) {
        get(id).addCopy(copy);
        hostOf(id).setAsideCount++;
    }

    void applyClosed(TransactionId id) {
        Preparation preparation = get(id);
        preparation.close();
        open.remove(id);
        OfHost host = hostOf(id);
        host.byAddress.remove(preparation.address());
        host.messageCount -= preparation.messages().size();
        host.setAsideCount -= preparation.copies().size();
        preparation.messages().forEach(message -> host.memory.add(-PreparedMessage.weightOf(message.head())));
        if (host.byAddress.isEmpty()) {
            byHost.remove(id.hostId());
        }
    }

    private OfHost hostOf(TransactionId id) {
        return requireNonNull(byHost.get(id.hostId()));
    }

    private static final class OfHost {
        final StateMemory.Account memory;
        final Map<Long, Preparation> byAddress = new TreeMap<>();
        long messageCount;
        long setAsideCount;

        OfHost(StateMemory.Account memory) {
            this.memory = memory;
        }
    }
}

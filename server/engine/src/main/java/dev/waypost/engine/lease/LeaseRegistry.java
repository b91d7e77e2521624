package dev.waypost.engine.lease;

import dev.waypost.engine.api.link.ToNode;
import dev.waypost.engine.lease.LeaseFacts.LeaseEnded;
import dev.waypost.engine.lease.LeaseFacts.LeaseSaved;
import dev.waypost.engine.lease.LeaseFacts.OutputsQueued;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.engine.runtime.StateChange;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.codec.Encoder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** The leases of a cluster's nodes, and the methods that record facts about them. An id is never used again. */
public final class LeaseRegistry {
    final Map<Long, Lease> byId = new TreeMap<>();
    private final FactRecorder recorder;
    private final Encoder scratch = new Encoder();

    public LeaseRegistry(FactRecorder recorder) {
        this.recorder = recorder;
    }

    public void addTo(Snapshot snapshot) {
        for (Lease lease : byId.values()) {
            List<OutputsQueued> unreceived = List.copyOf(lease.unreceived());
            snapshot.add(lease.saved());
            snapshot.addAll(unreceived, fact -> fact);
            snapshot.keepAll(
                    unreceived.stream()
                            .flatMap(outputs -> outputs.messageReferences().stream())
                            .toList(),
                    MessageReference::entry);
        }
    }

    List<Lease> all() {
        return List.copyOf(byId.values());
    }

    Lease begin(String node) {
        long id = recorder.uniqueNumber();
        record(new LeaseSaved(id, node, 0, 0));
        return Objects.requireNonNull(byId.get(id));
    }

    void connectionOpened(Lease lease, long number) {
        LeaseSaved saved = lease.saved();
        record(new LeaseSaved(saved.id(), saved.node(), number, saved.receivedCount()));
    }

    void received(Lease lease, long count) {
        LeaseSaved saved = lease.saved();
        if (count > saved.receivedCount()) {
            record(new LeaseSaved(saved.id(), saved.node(), saved.lastConnection(), count));
        }
    }

    void queue(Lease lease, ToNode.Outputs outputs, List<MessageReference> messages) {
        record(OutputsQueued.of(lease.saved().id(), outputs, messages, scratch));
    }

    void end(Lease lease) {
        record(new LeaseEnded(lease.saved().id()));
    }

    private void record(StateChange<LeaseRegistry> fact) {
        recorder.record(fact, this, true);
    }
}

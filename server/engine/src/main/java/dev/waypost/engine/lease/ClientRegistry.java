package dev.waypost.engine.lease;

import dev.waypost.engine.lease.ClientFacts.ChannelSaved;
import dev.waypost.engine.lease.ClientFacts.ClientStateRemoved;
import dev.waypost.engine.lease.ClientFacts.ConnectionSaved;
import dev.waypost.engine.lease.ClientFacts.ConsumerSaved;
import dev.waypost.engine.lease.ClientFacts.RequestsApplied;
import dev.waypost.engine.lease.ClientFacts.TransactionStepAdded;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.engine.runtime.StateChange;
import dev.waypost.store.checkpoint.Snapshot;
import java.util.List;
import java.util.stream.Stream;
import org.agrona.collections.Long2ObjectHashMap;

/**
 * The last facts about every leased connection, by id. The engine that records them works on its own objects; it is the
 * next leader that reads them, in {@link ClientRestorer}.
 */
public final class ClientRegistry {
    final Long2ObjectHashMap<ConnectionSaved> connections = new Long2ObjectHashMap<>();
    final Long2ObjectHashMap<RequestsApplied> applied = new Long2ObjectHashMap<>();
    final Long2ObjectHashMap<ChannelSaved> channels = new Long2ObjectHashMap<>();
    final Long2ObjectHashMap<ConsumerSaved> consumers = new Long2ObjectHashMap<>();
    /** By channel id. */
    final Long2ObjectHashMap<List<TransactionStep>> steps = new Long2ObjectHashMap<>();

    private final FactRecorder recorder;

    public ClientRegistry(FactRecorder recorder) {
        this.recorder = recorder;
    }

    public void addTo(Snapshot snapshot) {
        snapshot.addAll(List.copyOf(connections.values()), fact -> fact);
        snapshot.addAll(List.copyOf(applied.values()), fact -> fact);
        snapshot.addAll(List.copyOf(channels.values()), fact -> fact);
        snapshot.addAll(List.copyOf(consumers.values()), fact -> fact);
        steps.forEach((channelId, ofChannel) -> {
            snapshot.addAll(List.copyOf(ofChannel), step -> new TransactionStepAdded(channelId, step));
            snapshot.keepAll(TransactionStep.entriesOf(ofChannel).toList(), entry -> entry);
        });
    }

    /** Of all connections, channels and consumers. */
    List<Long> ids() {
        return Stream.of(connections, channels, consumers)
                .flatMap(byId -> byId.keySet().stream())
                .toList();
    }

    void record(StateChange<ClientRegistry> fact) {
        recorder.record(fact, this, true);
    }

    void remove(long id) {
        record(new ClientStateRemoved(id));
    }
}

package dev.waypost.cluster.simulation;

import static dev.waypost.engine.simulation.Invariant.CLIENTS_LEAVE_NOTHING_BEHIND;

import dev.waypost.engine.ComparableState;
import dev.waypost.engine.StandbyEngine;
import dev.waypost.engine.api.fact.FactKind;
import dev.waypost.engine.lease.ClientFacts.ChannelSaved;
import dev.waypost.engine.lease.ClientFacts.ConnectionSaved;
import dev.waypost.engine.lease.ClientFacts.ConsumerSaved;
import dev.waypost.engine.lease.LeaseFacts.LeaseSaved;
import dev.waypost.engine.simulation.SimulationCoverage;
import dev.waypost.engine.storage.StagingArea.Staged;
import dev.waypost.store.codec.Decoder;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** What a follower has recorded about the cluster's clients and leases. */
final class RecordedClients {
    private static final Set<FactKind> OF_CLIENTS = EnumSet.of(
            FactKind.CONNECTION_SAVED,
            FactKind.REQUESTS_APPLIED,
            FactKind.CHANNEL_SAVED,
            FactKind.CONSUMER_SAVED,
            FactKind.TRANSACTION_STEP_ADDED,
            FactKind.OUTPUTS_QUEUED,
            FactKind.DELIVERY_HELD,
            FactKind.QUEUE_RESERVED,
            FactKind.STAGED);

    private final Map<FactKind, List<byte[]>> byKind = new EnumMap<>(FactKind.class);

    RecordedClients(StandbyEngine follower) {
        ComparableState.forEachFact(
                follower,
                (kind, fact) -> byKind.computeIfAbsent(kind, unused -> new ArrayList<>())
                        .add(fact));
    }

    /** Counts what the last leader was in the middle of. */
    void countInherited(SimulationCoverage coverage) {
        List<Long> leases = all(FactKind.LEASE_SAVED, in -> LeaseSaved.read(in).id());
        List<Long> stages = all(FactKind.STAGED, in -> Staged.read(in).stage());
        List<ChannelSaved> channels = all(FactKind.CHANNEL_SAVED, ChannelSaved::read);
        OF_CLIENTS.forEach(kind -> coverage.countIf(byKind.containsKey(kind), "inherited " + kind));
        for (ConnectionSaved connection : all(FactKind.CONNECTION_SAVED, ConnectionSaved::read)) {
            coverage.countIf(connection.owedAnswer() != null, "inherited a request within its job");
            coverage.countIf(!connection.bodiesBeingSent().isEmpty(), "inherited a half-sent body");
            coverage.countIf(!leases.contains(connection.leaseId()), "inherited a half-ended lease");
        }
        for (ChannelSaved channel : channels) {
            coverage.countIf(stages.contains(channel.uploadStage()), "inherited a half-uploaded body");
        }
        for (ConsumerSaved consumer : all(FactKind.CONSUMER_SAVED, ConsumerSaved::read)) {
            coverage.countIf(consumer.isElected() && consumer.isCancelled(), "inherited a cancelled active consumer");
            coverage.countIf(
                    channels.stream().noneMatch(channel -> channel.id() == consumer.channelId()),
                    "inherited a half-closed channel");
        }
    }

    void checkHasOnlyLeases(int leaseCount) {
        OF_CLIENTS.forEach(kind -> CLIENTS_LEAVE_NOTHING_BEHIND.check(!byKind.containsKey(kind), "left", kind));
        List<LeaseSaved> leases = all(FactKind.LEASE_SAVED, LeaseSaved::read);
        CLIENTS_LEAVE_NOTHING_BEHIND.check(leases.size() == leaseCount, "expected " + leaseCount + " leases", leases);
    }

    private <T> List<T> all(FactKind kind, Function<Decoder, T> read) {
        return byKind.getOrDefault(kind, List.of()).stream()
                .map(Decoder::new)
                .map(read)
                .toList();
    }
}

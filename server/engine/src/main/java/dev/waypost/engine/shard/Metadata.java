package dev.waypost.engine.shard;

import dev.waypost.engine.api.fact.Fact;
import dev.waypost.engine.api.fact.FactKind;
import dev.waypost.engine.api.fact.MessageFacts;
import dev.waypost.engine.api.view.HostCounters;
import dev.waypost.engine.metadata.Exchange;
import dev.waypost.engine.metadata.PermissionRegistry;
import dev.waypost.engine.metadata.PolicyRegistry;
import dev.waypost.engine.metadata.ShardRegistry;
import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.metadata.TopologyFacts;
import dev.waypost.engine.metadata.UserRegistry;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.QueueFacts;
import dev.waypost.engine.queue.QueueMoveFacts;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.queue.QueueSnapshot;
import dev.waypost.engine.queue.RunnableQueues;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.engine.runtime.StateMemory;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.index.IndexPager;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The part of the durable state that every shard has, and every router. One shard decides on it; the rest copy its
 * facts.
 */
public final class Metadata {
    private static final Set<FactKind> KINDS = EnumSet.of(
            FactKind.USER_SAVED,
            FactKind.USER_DELETED,
            FactKind.PERMISSION_GRANTED,
            FactKind.PERMISSION_REVOKED,
            FactKind.POLICY_SAVED,
            FactKind.POLICY_DELETED,
            FactKind.VIRTUAL_HOST_CREATED,
            FactKind.VIRTUAL_HOST_DESCRIBED,
            FactKind.VIRTUAL_HOST_DELETED,
            FactKind.EXCHANGE_DECLARED,
            FactKind.EXCHANGE_DELETED,
            FactKind.BOUND,
            FactKind.UNBOUND,
            FactKind.QUEUE_DECLARED,
            FactKind.QUEUE_DELETED,
            FactKind.QUEUE_OWNER_SET,
            FactKind.QUEUE_POLICY_SET,
            FactKind.QUEUE_PLACED,
            FactKind.QUEUE_MOVE_SET,
            FactKind.SHARD_COUNT_SET,
            FactKind.METADATA_VERSION_SET);

    public final HostCounters hostCounters = new HostCounters();
    public final StateMemory memory = new StateMemory();
    public final UserRegistry users;
    public final PermissionRegistry permissions;
    public final PolicyRegistry policies;
    public final Topology topology;
    public final QueueRegistry queues;
    public final ShardRegistry shards;

    /** The pager is null for a copy that holds no messages. */
    public Metadata(FactRecorder recorder, @Nullable IndexPager pager, RunnableQueues runnableQueues) {
        users = new UserRegistry(recorder, memory);
        permissions = new PermissionRegistry(recorder, memory);
        policies = new PolicyRegistry(recorder, memory);
        topology = new Topology(recorder, hostCounters, memory);
        queues = new QueueRegistry(recorder, pager, runnableQueues, hostCounters, memory);
        shards = new ShardRegistry(recorder);
    }

    static boolean includes(FactKind kind) {
        return KINDS.contains(kind);
    }

    public void replay(int code, Decoder in) {
        FactKind kind = FactKind.of(code);
        switch (kind) {
            case USER_SAVED -> UserRegistry.UserSaved.read(in).applyTo(users);
            case USER_DELETED -> UserRegistry.UserDeleted.read(in).applyTo(users);
            case PERMISSION_GRANTED ->
                PermissionRegistry.PermissionGranted.read(in).applyTo(permissions);
            case PERMISSION_REVOKED ->
                PermissionRegistry.PermissionRevoked.read(in).applyTo(permissions);
            case POLICY_SAVED -> PolicyRegistry.PolicySaved.read(in).applyTo(policies);
            case POLICY_DELETED -> PolicyRegistry.PolicyDeleted.read(in).applyTo(policies);
            case VIRTUAL_HOST_CREATED ->
                TopologyFacts.VirtualHostCreated.read(in).applyTo(topology);
            case VIRTUAL_HOST_DESCRIBED ->
                TopologyFacts.VirtualHostDescribed.read(in).applyTo(topology);
            case VIRTUAL_HOST_DELETED -> topology.apply(MessageFacts.VirtualHostDeleted.read(in));
            case EXCHANGE_DECLARED -> TopologyFacts.ExchangeDeclared.read(in).applyTo(topology);
            case EXCHANGE_DELETED -> TopologyFacts.ExchangeDeleted.read(in).applyTo(topology);
            case BOUND -> TopologyFacts.Bound.read(in).applyTo(topology);
            case UNBOUND -> TopologyFacts.Unbound.read(in).applyTo(topology);
            case QUEUE_DECLARED -> QueueFacts.QueueDeclared.read(in).applyTo(queues);
            case QUEUE_DELETED -> queues.apply(MessageFacts.QueueDeleted.read(in));
            case QUEUE_OWNER_SET -> QueueFacts.QueueOwnerSet.read(in).applyTo(queues);
            case QUEUE_POLICY_SET -> QueueFacts.QueuePolicySet.read(in).applyTo(queues);
            case QUEUE_PLACED -> QueueFacts.QueuePlaced.read(in).applyTo(queues);
            case QUEUE_MOVE_SET -> QueueMoveFacts.QueueMoveSet.read(in).applyTo(queues);
            case SHARD_COUNT_SET -> ShardRegistry.ShardCountSet.read(in).applyTo(shards);
            case METADATA_VERSION_SET ->
                ShardRegistry.MetadataVersionSet.read(in).applyTo(shards);
            default -> throw new IllegalArgumentException(kind + " is no fact about the metadata");
        }
    }

    /** The facts from which a new copy is built, with the version last. They do not change with the state. */
    List<Fact> facts() {
        List<Fact> facts = new ArrayList<>();
        users.all().forEach(user -> facts.add(new UserRegistry.UserSaved(user)));
        permissions.all().forEach(permission -> facts.add(new PermissionRegistry.PermissionGranted(permission)));
        policies.all().forEach(policy -> facts.add(new PolicyRegistry.PolicySaved(policy)));
        for (VirtualHost host : topology.hosts()) {
            facts.add(new TopologyFacts.VirtualHostCreated(host.name(), host.id()));
            facts.add(new TopologyFacts.VirtualHostDescribed(host.name(), host.metadata()));
            for (Exchange exchange : host.exchanges()) {
                facts.add(new TopologyFacts.ExchangeDeclared(host.name(), exchange.declaration()));
                exchange.bindings().forEach(binding -> facts.add(new TopologyFacts.Bound(host.name(), binding)));
            }
        }
        queues.fromId(0).forEach(queue -> QueueSnapshot.listMetadata(queue, facts::add));
        facts.addAll(shards.facts());
        return facts;
    }
}

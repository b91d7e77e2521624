package dev.waypost.engine.policy;

import dev.waypost.engine.field.Arguments;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueSettings;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.topology.Exchange;
import dev.waypost.engine.topology.Topology;
import dev.waypost.engine.topology.VirtualHost;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Changes policies, and keeps every queue and exchange under the one that it should have. */
public final class Governor {
    public static final int MAX_POLICIES_IN_A_HOST = 1000;

    private final Policies policies;
    private final Topology topology;
    private final Queues queues;
    private final Map<Queue, Policy> ofQueues = new HashMap<>();

    public Governor(Policies policies, Topology topology, Queues queues) {
        this.policies = policies;
        this.topology = topology;
        this.queues = queues;
        queues.onDeclaration(this::govern);
        queues.onAdoption(this::govern);
        queues.onDeletion(ofQueues::remove);
        topology.onDeclaration(this::govern);
        topology.onHostDeletion(
                host -> List.copyOf(policies.in(host).keySet()).forEach(name -> policies.delete(host, name)));
        topology.hosts().forEach(this::governAll);
    }

    public List<Policy> all() {
        return policies.all();
    }

    /** Returns whether the policy is new. */
    public boolean save(Policy policy) {
        VirtualHost host = topology.requireHost(policy.host());
        policy.check();
        boolean isNew = !policies.in(host.name()).containsKey(policy.name());
        if (isNew && policies.in(host.name()).size() >= MAX_POLICIES_IN_A_HOST) {
            throw Refusal.preconditionFailed("a vhost has at most " + MAX_POLICIES_IN_A_HOST + " policies");
        }
        policies.save(policy);
        governAll(host);
        return isNew;
    }

    /** Returns whether there was such a policy. */
    public boolean delete(String host, String name) {
        boolean exists = policies.in(host).containsKey(name);
        if (exists) {
            policies.delete(host, name);
            governAll(topology.host(host));
        }
        return exists;
    }

    public @Nullable Policy policyOf(Queue queue) {
        return ofQueues.get(queue);
    }

    public @Nullable Policy policyOf(VirtualHost host, Exchange exchange) {
        return choose(host.name(), policy -> policy.covers(exchange));
    }

    private void governAll(VirtualHost host) {
        queues.in(host.name()).forEach(this::govern);
        host.exchanges().forEach(exchange -> govern(host, exchange));
    }

    private void govern(Queue queue) {
        Policy policy = choose(queue.host(), each -> each.covers(queue));
        Policy former = policy == null ? ofQueues.remove(queue) : ofQueues.put(queue, policy);
        if (!Objects.equals(policy, former)) {
            FieldTable own = queue.declaration().arguments();
            queues.reconfigure(
                    queue, QueueSettings.of(Arguments.accepted(policy == null ? own : policy.laidUnder(own))));
        }
    }

    private void govern(VirtualHost host, Exchange exchange) {
        Policy policy = policyOf(host, exchange);
        exchange.setDefaultAlternate(policy == null ? null : policy.definition().text(Exchange.ALTERNATE));
    }

    /** Of equal priorities, the first by name. */
    private @Nullable Policy choose(String host, Predicate<Policy> covers) {
        return policies.in(host).values().stream()
                .filter(covers)
                .max(Comparator.comparingInt(Policy::priority))
                .orElse(null);
    }
}

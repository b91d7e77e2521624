package dev.waypost.engine.policy;

import dev.waypost.engine.field.Arguments;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.id.Fingerprint;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueSettings;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.round.Jobs;
import dev.waypost.engine.topology.Exchange;
import dev.waypost.engine.topology.Topology;
import dev.waypost.engine.topology.VirtualHost;
import dev.waypost.store.codec.Encoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Applies to every queue and exchange the policy that it should have. */
public final class PolicyApplier {
    private static final long NO_POLICY = 1;

    private final Queues queues;
    final Assignments<Queue> ofQueues;
    final Assignments<Exchange> ofExchanges;

    /**
     * Applies all policies at once, since no message may move before its queue has its settings. A queue whose last
     * policy is unchanged gets it back without any matching.
     */
    public PolicyApplier(Policies policies, Topology topology, Queues queues) {
        this.queues = queues;
        this.ofQueues = new Assignments<>(policies, Policy::covers, this::apply);
        this.ofExchanges = new Assignments<>(policies, Policy::covers, PolicyApplier::apply);
        queues.onDeclaration(this::choose);
        queues.onAdoption(this::choose);
        topology.onDeclaration((host, exchange) -> ofExchanges.choose(host.name(), exchange));
        Map<Long, Policy> byHash = new HashMap<>();
        policies.all().forEach(policy -> byHash.put(hashOf(policy), policy));
        for (Queue queue : queues.all()) {
            if (byHash.containsKey(queue.policyHash())) {
                ofQueues.assign(queue, byHash.get(queue.policyHash()));
            } else if (queue.policyHash() != NO_POLICY) {
                choose(queue);
            }
        }
        for (VirtualHost host : topology.hosts()) {
            host.exchanges().forEach(exchange -> ofExchanges.choose(host.name(), exchange));
        }
    }

    List<Jobs.Job> afterChange(VirtualHost host, Set<String> policyNames) {
        return List.of(
                ofQueues.afterChange(host.name(), policyNames, queues.in(host.name())),
                ofExchanges.afterChange(host.name(), policyNames, host.exchanges()));
    }

    private void choose(Queue queue) {
        ofQueues.choose(queue.host(), queue);
        if (ofQueues.of(queue) == null) {
            queues.notePolicy(queue, NO_POLICY);
        }
    }

    private void apply(Queue queue, @Nullable Policy policy) {
        if (!queue.isDeleted()) {
            queues.notePolicy(queue, policy == null ? NO_POLICY : hashOf(policy));
            FieldTable own = queue.declaration().arguments();
            queues.reconfigure(
                    queue, QueueSettings.of(Arguments.accepted(policy == null ? own : policy.laidUnder(own))));
        }
    }

    private static long hashOf(Policy policy) {
        Encoder fields = new Encoder();
        new Policies.Saved(policy).writeTo(fields);
        return Fingerprint.of(fields.toByteArray()).high() & Long.MAX_VALUE;
    }

    private static void apply(Exchange exchange, @Nullable Policy policy) {
        exchange.setDefaultAlternate(policy == null ? null : policy.definition().text(Exchange.ALTERNATE));
    }
}

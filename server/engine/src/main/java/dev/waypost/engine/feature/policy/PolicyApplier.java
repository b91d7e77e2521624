package dev.waypost.engine.feature.policy;

import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.definition.PolicyTarget;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.IdHash;
import dev.waypost.engine.metadata.Exchange;
import dev.waypost.engine.metadata.PolicyRegistry;
import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.runtime.JobScheduler;
import dev.waypost.store.codec.Encoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Applies to every queue and exchange the policy that it should have. */
public final class PolicyApplier {
    private static final long NO_POLICY = 1;

    private final QueueRegistry queues;
    final PolicyAssignments<Queue> ofQueues;
    final PolicyAssignments<Exchange> ofExchanges;

    /**
     * Applies all policies at once, since no message may move before its queue has its settings. A queue whose last
     * policy is unchanged gets it back without any matching.
     */
    public PolicyApplier(PolicyRegistry policies, Topology topology, QueueRegistry queues) {
        this.queues = queues;
        this.ofQueues = new PolicyAssignments<>(
                policies, (policy, queue) -> policy.matches(kindOf(queue), queue.name()), this::apply);
        this.ofExchanges = new PolicyAssignments<>(
                policies,
                (policy, exchange) -> policy.matches(PolicyTarget.Kind.EXCHANGE, exchange.name()),
                PolicyApplier::apply);
        Map<Long, Policy> byHash = new HashMap<>();
        policies.all().forEach(policy -> byHash.put(hashOf(policy), policy));
        for (Queue queue : queues.all()) {
            if (byHash.containsKey(queue.policyHash())) {
                ofQueues.assign(queue, byHash.get(queue.policyHash()));
            } else if (queue.policyHash() != NO_POLICY) {
                ofQueues.choose(queue.host(), queue);
                recordIfWithoutPolicy(queue);
            }
        }
        for (VirtualHost host : topology.hosts()) {
            host.exchanges().forEach(exchange -> ofExchanges.choose(host.name(), exchange));
        }
    }

    public static PolicyTarget.Kind kindOf(Queue queue) {
        if (queue.isSystemQueue()) {
            return PolicyTarget.Kind.DEAD_QUEUE;
        }
        return queue.settings().quorum() ? PolicyTarget.Kind.QUORUM_QUEUE : PolicyTarget.Kind.CLASSIC_QUEUE;
    }

    List<JobScheduler.Job> afterChange(VirtualHost host, Set<String> policyNames) {
        return List.of(
                ofQueues.afterChange(host.name(), policyNames, queues.inHost(host.name())),
                ofExchanges.afterChange(host.name(), policyNames, host.exchanges()));
    }

    void assign(Queue queue, @Nullable Policy policy) {
        ofQueues.assign(queue, policy);
        recordIfWithoutPolicy(queue);
    }

    private void recordIfWithoutPolicy(Queue queue) {
        if (ofQueues.of(queue) == null && !queue.isDeleted()) {
            queues.setPolicyHash(queue, NO_POLICY);
        }
    }

    private void apply(Queue queue, @Nullable Policy policy) {
        if (!queue.isDeleted()) {
            queues.setPolicyHash(queue, policy == null ? NO_POLICY : hashOf(policy));
            FieldTable own = queue.declaration().arguments();
            queues.reconfigure(
                    queue, QueueSettings.of(ArgumentReader.lenient(policy == null ? own : policy.mergedWith(own))));
        }
    }

    private static long hashOf(Policy policy) {
        Encoder fields = new Encoder();
        new PolicyRegistry.PolicySaved(policy).writeTo(fields);
        return IdHash.of(fields.toByteArray()).high() & Long.MAX_VALUE;
    }

    private static void apply(Exchange exchange, @Nullable Policy policy) {
        exchange.setDefaultAlternate(policy == null ? null : policy.definition().text(ExchangeDeclaration.ALTERNATE));
    }
}

package dev.waypost.engine.feature.policy;

import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.definition.PolicyTarget;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.metadata.Exchange;
import dev.waypost.engine.metadata.PolicyRegistry;
import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.runtime.JobScheduler;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Applies to every queue and exchange the policy that it should have. */
public final class PolicyApplier {
    private static final long NO_POLICY = 1;

    private final PolicyRegistry policies;
    private final QueueRegistry queues;
    final PolicyAssignments<Queue> ofQueues;
    final PolicyAssignments<Exchange> ofExchanges;
    private boolean recordsChoices;

    /** Applies all policies at once, since no message may move before its queue has its settings. Records no fact. */
    public PolicyApplier(PolicyRegistry policies, Topology topology, QueueRegistry queues) {
        this.policies = policies;
        this.queues = queues;
        this.ofQueues = new PolicyAssignments<>(
                policies, (policy, queue) -> policy.matches(kindOf(queue), queue.name()), this::apply);
        this.ofExchanges = new PolicyAssignments<>(
                policies,
                (policy, exchange) -> policy.matches(PolicyTarget.Kind.EXCHANGE, exchange.name()),
                PolicyApplier::apply);
        queues.all().forEach(this::restore);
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

    /**
     * Gives a queue the policy that was last recorded for it. Matches patterns only if that policy has changed since.
     */
    void restore(Queue queue) {
        Policy recorded = policies.ranking(queue.host()).withHash(queue.policyHash());
        if (recorded != null || queue.policyHash() == NO_POLICY) {
            ofQueues.assign(queue, recorded);
        } else {
            ofQueues.choose(queue.host(), queue);
        }
    }

    /** Call when the node begins to decide. From then on, a queue's policy is recorded whenever it changes. */
    void startRecording() {
        recordsChoices = true;
    }

    /** Records the queue's policy, unless it is on record already. */
    void recordChoice(Queue queue) {
        if (recordsChoices && !queue.isDeleted()) {
            Policy policy = ofQueues.of(queue);
            queues.setPolicyHash(queue, policy == null ? NO_POLICY : PolicyRegistry.hashOf(policy));
        }
    }

    List<JobScheduler.Job> afterChange(VirtualHost host, Set<String> policyNames) {
        return List.of(
                ofQueues.afterChange(host.name(), policyNames, queues.inHost(host.name())),
                ofExchanges.afterChange(host.name(), policyNames, host.exchanges()));
    }

    void assign(Queue queue, @Nullable Policy policy) {
        ofQueues.assign(queue, policy);
        recordChoice(queue);
    }

    private void apply(Queue queue, @Nullable Policy policy) {
        if (!queue.isDeleted()) {
            recordChoice(queue);
            FieldTable own = queue.declaration().arguments();
            queues.reconfigure(
                    queue, QueueSettings.of(ArgumentReader.lenient(policy == null ? own : policy.mergedWith(own))));
        }
    }

    private static void apply(Exchange exchange, @Nullable Policy policy) {
        exchange.setDefaultAlternate(policy == null ? null : policy.definition().text(ExchangeDeclaration.ALTERNATE));
    }
}

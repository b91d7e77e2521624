package dev.waypost.engine.feature.policy;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.fact.FactKind;
import dev.waypost.engine.metadata.PolicyRegistry;
import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.metadata.TopologyFacts;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.QueueFacts;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.runtime.JobScheduler;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.journal.FactReader;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Keeps policies applied on a follower, so that a promotion need not go through the queues and exchanges. A queue gets
 * the policy that the leader has recorded for it. An exchange's policy is not recorded, so the follower matches it.
 */
public final class PolicyFollower implements FactReader {
    private final PolicyApplier applier;
    private final PolicyRegistry policies;
    private final Topology topology;
    private final QueueRegistry queues;
    private final FactReader otherFacts;
    private final Map<String, Set<String>> changedByHost = new HashMap<>();

    public PolicyFollower(
            PolicyApplier applier,
            PolicyRegistry policies,
            Topology topology,
            QueueRegistry queues,
            FactReader otherFacts) {
        this.applier = applier;
        this.policies = policies;
        this.topology = topology;
        this.queues = queues;
        this.otherFacts = otherFacts;
    }

    @Override
    public void read(int kind, Decoder in) {
        switch (FactKind.of(kind)) {
            case QUEUE_POLICY_SET -> {
                QueueFacts.QueuePolicySet fact = QueueFacts.QueuePolicySet.read(in);
                fact.applyTo(queues);
                applier.restore(requireNonNull(queues.find(fact.queueId())));
            }
            case EXCHANGE_DECLARED -> {
                TopologyFacts.ExchangeDeclared fact = TopologyFacts.ExchangeDeclared.read(in);
                fact.applyTo(topology);
                applier.ofExchanges.choose(
                        fact.host(),
                        topology.host(fact.host()).exchange(fact.exchange().name()));
            }
            case POLICY_SAVED -> {
                PolicyRegistry.PolicySaved fact = PolicyRegistry.PolicySaved.read(in);
                fact.applyTo(policies);
                changed(fact.policy().host(), fact.policy().name());
            }
            case POLICY_DELETED -> {
                PolicyRegistry.PolicyDeleted fact = PolicyRegistry.PolicyDeleted.read(in);
                fact.applyTo(policies);
                changed(fact.host(), fact.name());
            }
            default -> otherFacts.read(kind, in);
        }
    }

    /** Call after some facts. Brings the exchanges up to date with the policies that those have changed. */
    public void reassignExchanges() {
        changedByHost.forEach((hostName, policyNames) -> {
            VirtualHost host = topology.findHost(hostName);
            if (host != null) {
                JobScheduler.Job job = applier.ofExchanges.afterChange(hostName, policyNames, host.exchanges());
                while (job.step()) {}
            }
        });
        changedByHost.clear();
    }

    private void changed(String host, String policyName) {
        changedByHost.computeIfAbsent(host, unused -> new HashSet<>()).add(policyName);
    }
}

package dev.waypost.engine.policy;

import dev.waypost.engine.field.Arguments;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueSettings;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.round.Jobs;
import dev.waypost.engine.topology.Exchange;
import dev.waypost.engine.topology.Topology;
import dev.waypost.engine.topology.VirtualHost;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps every queue and exchange under the policy that it should have. */
public final class PolicyApplier {
    private final Queues queues;
    final Assignments<Queue> ofQueues;
    final Assignments<Exchange> ofExchanges;

    /** Applies all policies at once, since no message may move before its queue has its settings. */
    public PolicyApplier(Policies policies, Topology topology, Queues queues) {
        this.queues = queues;
        this.ofQueues = new Assignments<>(policies, Policy::covers, this::apply);
        this.ofExchanges = new Assignments<>(policies, Policy::covers, PolicyApplier::apply);
        queues.onDeclaration(this::choose);
        queues.onAdoption(this::choose);
        topology.onDeclaration((host, exchange) -> ofExchanges.choose(host.name(), exchange));
        queues.all().forEach(this::choose);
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
    }

    private void apply(Queue queue, @Nullable Policy policy) {
        if (!queue.isDeleted()) {
            FieldTable own = queue.declaration().arguments();
            queues.reconfigure(
                    queue, QueueSettings.of(Arguments.accepted(policy == null ? own : policy.laidUnder(own))));
        }
    }

    private static void apply(Exchange exchange, @Nullable Policy policy) {
        exchange.setDefaultAlternate(policy == null ? null : policy.definition().text(Exchange.ALTERNATE));
    }
}

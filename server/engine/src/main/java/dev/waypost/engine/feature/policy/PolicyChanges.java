package dev.waypost.engine.feature.policy;

import dev.waypost.engine.api.admin.PolicyAdmin;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.definition.PolicyTarget;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.metadata.Exchange;
import dev.waypost.engine.metadata.PolicyRegistry;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.runtime.StateMemory;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Saves and deletes policies. A change reaches queues and exchanges in later turns, and is answered once it has. */
public final class PolicyChanges implements PolicyAdmin {
    private final EngineContext context;
    private final PolicyRegistry policies;
    private final PolicyApplier applier;
    private final PolicySearch search;

    public PolicyChanges(EngineContext context, PolicyRegistry policies, PolicyApplier applier) {
        this.context = context;
        this.policies = policies;
        this.applier = applier;
        this.search = new PolicySearch(context, policies);
        if (context.shards.decidesMetadata()) {
            startChoosing();
        }
    }

    /** The other shards copy these choices. */
    private void startChoosing() {
        context.queues.onDeclaration(this::findPolicy);
        context.queues.onBecomingSystemQueue(this::findPolicy);
        context.topology.onDeclaration((host, exchange) -> search.find(
                host.name(),
                PolicyTarget.Kind.EXCHANGE,
                exchange.name(),
                policy -> applier.ofExchanges.assign(exchange, policy)));
        context.topology.onHostDeletion(host -> {
            List.copyOf(policies.in(host).keySet()).forEach(name -> policies.delete(host, name));
            search.clearResults(host);
        });
        applier.startRecording();
        // Recovery may have had to choose policies, and the earlier engine may have left a change unfinished.
        context.startup.forEach(context.queues::walk, applier::recordChoice);
        context.startup.forEach(
                context.topology::walkHosts,
                host -> applyLater(host, Set.copyOf(policies.in(host.name()).keySet())));
    }

    @Override
    public List<Policy> all() {
        return policies.all();
    }

    @Override
    public boolean save(Policy policy) {
        return saveAll(policy.host(), List.of(policy)) > 0;
    }

    @Override
    public int saveAll(String hostName, List<Policy> changed) {
        VirtualHost host = context.topology.requireHost(hostName);
        changed.forEach(Policy::check);
        Map<String, Policy> present = policies.in(hostName);
        Set<String> names = changed.stream().map(Policy::name).collect(Collectors.toSet());
        int added =
                (int) names.stream().filter(name -> !present.containsKey(name)).count();
        if (added > 0 && present.size() + added > MAX_POLICIES_PER_HOST) {
            throw Refusal.preconditionFailed("a vhost has at most " + MAX_POLICIES_PER_HOST + " policies");
        }
        long growth = changed.stream()
                .mapToLong(policy -> StateMemory.growth(present.get(policy.name()), policy))
                .sum();
        host.memory().require(growth, () -> "save policies in vhost '" + hostName + "'");
        changed.forEach(policies::save);
        applyLater(host, names);
        return added;
    }

    @Override
    public boolean delete(String host, String name) {
        boolean exists = policies.in(host).containsKey(name);
        if (exists) {
            policies.delete(host, name);
            applyLater(context.topology.host(host), Set.of(name));
        }
        return exists;
    }

    /**
     * Whether a declaration has to wait until its policy has been found. If so, the request is retried then. So no
     * other client can use the queue or exchange before it has its policy.
     */
    public boolean mustWaitToDeclare(VirtualHost host, PolicyTarget.Kind kind, String name) {
        return !search.find(host.name(), kind, name, policy -> {});
    }

    public @Nullable Policy policyOf(Queue queue) {
        return applier.ofQueues.of(queue);
    }

    public @Nullable Policy policyOf(Exchange exchange) {
        return applier.ofExchanges.of(exchange);
    }

    /** Only a system queue or a server-named queue may exist before its policy is found, and has none until then. */
    private void findPolicy(Queue queue) {
        if (!search.find(
                queue.host(), PolicyApplier.kindOf(queue), queue.name(), policy -> applier.assign(queue, policy))) {
            applier.assign(queue, null);
        }
    }

    private void applyLater(VirtualHost host, Set<String> policyNames) {
        search.clearResults(host.name());
        applier.afterChange(host, policyNames).forEach(job -> context.jobs.runLater(host.name(), job));
    }
}

package dev.waypost.salvage;

import dev.waypost.engine.DurableState;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.metadata.Exchange;
import dev.waypost.engine.metadata.PolicyRegistry;
import dev.waypost.engine.metadata.TopologyFacts;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.metadata.WebhookRegistry;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueFacts;
import dev.waypost.engine.runtime.FactRecorder;
import java.util.List;

/** Copies users, permissions, policies, webhooks and durable topology. Hosts and queues keep their ids. */
final class DefinitionsCopier {
    private final DurableState from;
    private final DurableState to;
    private final FactRecorder recorder;

    DefinitionsCopier(DurableState from, DurableState to, FactRecorder recorder) {
        this.from = from;
        this.to = to;
        this.recorder = recorder;
    }

    void copy() {
        from.users.all().forEach(to.users::save);
        from.topology.hosts().forEach(this::copy);
        from.permissions.all().stream()
                .filter(permission -> to.users.find(permission.user()) != null && hasHost(permission.host()))
                .forEach(to.permissions::grant);
        from.policies.all().stream()
                .filter(policy -> hasHost(policy.host()))
                .forEach(policy -> recorder.record(new PolicyRegistry.PolicySaved(policy), to.policies, true));
        from.webhooks.all().stream()
                .filter(webhook -> hasHost(webhook.host()))
                .forEach(webhook -> recorder.record(new WebhookRegistry.WebhookSaved(webhook), to.webhooks, true));
    }

    private void copy(VirtualHost former) {
        recorder.record(new TopologyFacts.VirtualHostCreated(former.name(), former.id()), to.topology, true);
        VirtualHost host = to.topology.host(former.name());
        to.topology.setMetadata(host, former.metadata());
        List<Exchange> exchanges = former.exchanges().stream()
                .filter(exchange -> exchange.declaration().durable())
                .toList();
        exchanges.forEach(exchange -> to.topology.declare(host, exchange.declaration()));
        from.queues.inHost(host.name()).stream().filter(Queue::isDurable).forEach(this::copy);
        exchanges.stream()
                .flatMap(exchange -> exchange.bindings().stream())
                .filter(binding -> exists(host, binding.destination()))
                .forEach(binding -> to.topology.bind(host, binding, true));
    }

    private void copy(Queue queue) {
        recorder.record(new QueueFacts.QueueDeclared(queue.id(), queue.host(), queue.declaration()), to.queues, true);
        recorder.record(new QueueFacts.QueueOwnerSet(queue.id(), queue.isSystemQueue()), to.queues, true);
        recorder.record(new QueueFacts.TtlRaisesSet(queue.id(), queue.ttlRaises()), to.queues, true);
    }

    private boolean exists(VirtualHost host, BindingDestination destination) {
        return destination.isQueue()
                ? to.queues.find(host.name(), destination.name()) != null
                : host.findExchange(destination.name()) != null;
    }

    private boolean hasHost(String name) {
        return to.topology.findHost(name) != null;
    }
}

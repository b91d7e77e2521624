package dev.waypost.engine.declare;

import dev.waypost.engine.api.access.AccessRight;
import dev.waypost.engine.api.budget.FairShare;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.api.refusal.ResourceName;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.metadata.Exchange;
import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.QueueAccess;

/** Binds and unbinds for clients. Both are idempotent. */
public final class BindingRequests {
    private final Topology topology;
    private final ExchangeRequests exchanges;
    private final QueueAccess access;
    private final int maxBindings;

    public BindingRequests(EngineContext context, ExchangeRequests exchanges) {
        this.topology = context.topology;
        this.exchanges = exchanges;
        this.access = context.queueAccess;
        this.maxBindings = context.limits.topology().maxBindings();
    }

    public Event bind(Channel channel, Request.Bind request) {
        Binding binding = requirePermissions(channel, withDefaultQueueName(channel, request.binding()));
        VirtualHost host = channel.host();
        Exchange source = host.exchange(binding.source());
        boolean durable =
                isDestinationDurable(channel, binding) && source.declaration().durable();
        DeclarationValidator.INSTANCE.check(binding, source.declaration(), host.name());
        if (!source.bindings().contains(binding)) {
            requireRoom(host, source, binding);
            topology.bind(host, binding, durable);
        }
        return Event.DONE;
    }

    public Event unbind(Channel channel, Request.Unbind request) {
        Binding binding = requirePermissions(channel, withDefaultQueueName(channel, request.binding()));
        VirtualHost host = channel.host();
        Exchange source = host.findExchange(binding.source());
        if (source != null && source.bindings().contains(binding)) {
            topology.unbind(
                    host,
                    binding,
                    isDestinationDurable(channel, binding)
                            && source.declaration().durable());
            if (source.shouldAutoDelete()) {
                exchanges.delete(host, source);
            }
        }
        return Event.DONE;
    }

    private void requireRoom(VirtualHost host, Exchange source, Binding binding) {
        ResourceName resource = ResourceName.exchange(source.name(), host.name());
        int count = topology.bindingCount();
        if (!FairShare.allowsOneMore(maxBindings, count, host.bindingCount(), topology.hostCount())) {
            throw Refusal.preconditionFailed(
                    "cannot bind to %s: %s".formatted(resource, FairShare.reached("max-bindings", maxBindings, count)));
        }
        host.memory().require(source.memoryBytes(binding), () -> "bind to " + resource);
    }

    /** Refuses a destination that is missing, or exclusive to another connection. */
    private boolean isDestinationDurable(Channel channel, Binding binding) {
        String name = binding.destination().name();
        return binding.destination().isQueue()
                ? access.require(channel, name).declaration().durable()
                : channel.host().exchange(name).declaration().durable();
    }

    private static Binding requirePermissions(Channel channel, Binding binding) {
        if (binding.destination().isQueue()) {
            channel.permission()
                    .requireOnQueue(AccessRight.WRITE, binding.destination().name());
        } else {
            channel.permission()
                    .requireOnExchange(AccessRight.WRITE, binding.destination().name());
        }
        channel.permission().requireOnExchange(AccessRight.READ, binding.source());
        return binding;
    }

    static void checkEnds(Binding binding) {
        if (!binding.destination().isQueue()) {
            checkBindable(binding.destination().name());
        }
        checkBindable(binding.source());
    }

    private static void checkBindable(String exchange) {
        if (ExchangeRequests.requireNotDefault(exchange).equals(ExchangeDeclaration.CONTROL)) {
            throw ReplyCode.ACCESS_REFUSED.because("operation not permitted on the control exchange");
        }
    }

    /** An empty queue name means the channel's last declared queue, as does an empty key that comes with it. */
    private static Binding withDefaultQueueName(Channel channel, Binding binding) {
        checkEnds(binding);
        if (!binding.destination().name().isEmpty()) {
            return binding;
        }
        String queue = channel.expandQueueName("");
        String key = binding.key().isEmpty() ? queue : binding.key();
        return new Binding(binding.source(), BindingDestination.queue(queue), key, binding.arguments());
    }
}

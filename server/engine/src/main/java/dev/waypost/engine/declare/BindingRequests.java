package dev.waypost.engine.declare;

import dev.waypost.engine.api.access.AccessRight;
import dev.waypost.engine.api.access.Permission;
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
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.session.Channel;

/** Binds and unbinds for clients. Both are idempotent. */
public record BindingRequests(EngineContext context, ExchangeRequests exchanges) {
    public Event bind(Channel channel, Request.Bind request) {
        Binding binding = requirePermissions(channel, withDefaultQueueName(channel, request.binding()));
        VirtualHost host = channel.host();
        Exchange source = host.exchange(binding.source());
        boolean durable = isDurable(channel, binding, source);
        DeclarationValidator.INSTANCE.check(binding, source.declaration(), host.name());
        if (!source.bindings().contains(binding)) {
            requireRoom(host, source, binding);
            context.topology.bind(host, binding, durable);
        }
        return Event.DONE;
    }

    public Event unbind(Channel channel, Request.Unbind request) {
        Binding binding = requirePermissions(channel, withDefaultQueueName(channel, request.binding()));
        VirtualHost host = channel.host();
        Exchange source = host.findExchange(binding.source());
        // A binding to what has been deleted is on its way out already.
        if (source != null
                && source.bindings().contains(binding)
                && context.bindingRemoval.exists(host, binding.destination())) {
            context.topology.unbind(host, binding, isDurable(channel, binding, source));
            if (source.declaration().autoDelete() && !context.bindingRemoval.isInUse(host, source)) {
                exchanges.delete(host, source);
            }
        }
        return Event.DONE;
    }

    private void requireRoom(VirtualHost host, Exchange source, Binding binding) {
        ResourceName resource = ResourceName.exchange(source.name(), host.name());
        int limit = context.limits.topology().maxBindings();
        int count = context.topology.bindingCount();
        if (!FairShare.allowsOneMore(limit, count, host.bindingCount(), context.topology.hostCount())) {
            throw Refusal.preconditionFailed(
                    "cannot bind to %s: %s".formatted(resource, FairShare.reached("max-bindings", limit, count)));
        }
        host.memory().require(source.memoryBytes(binding), () -> "bind to " + resource);
    }

    /** Refuses a destination that is missing, or exclusive to another connection. */
    private boolean isDurable(Channel channel, Binding binding, Exchange source) {
        String name = binding.destination().name();
        boolean isDestinationDurable = binding.destination().isQueue()
                ? context.queueAccess.require(channel, name).declaration().durable()
                : channel.host().exchange(name).declaration().durable();
        return isDestinationDurable && source.declaration().durable();
    }

    private static Binding requirePermissions(Channel channel, Binding binding) {
        Permission permission = channel.permission();
        BindingDestination destination = binding.destination();
        if (destination.isQueue()) {
            permission.requireOnQueue(AccessRight.WRITE, destination.name());
        } else {
            permission.requireOnExchange(AccessRight.WRITE, destination.name());
        }
        permission.requireOnExchange(AccessRight.READ, binding.source());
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

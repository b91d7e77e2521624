package dev.waypost.engine.declare;

import dev.waypost.engine.access.Right;
import dev.waypost.engine.budget.FairShare;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.match.Binding;
import dev.waypost.engine.match.Destination;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.engine.refusal.Resource;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.topology.Exchange;
import dev.waypost.engine.topology.Topology;
import dev.waypost.engine.topology.VirtualHost;

/** Binds and unbinds for clients. Both are idempotent. */
public final class Bindings {
    private final Topology topology;
    private final Exchanges exchanges;
    private final QueueAccess access;
    private final int maxBindings;

    public Bindings(Topology topology, Exchanges exchanges, QueueAccess access, int maxBindings) {
        this.topology = topology;
        this.exchanges = exchanges;
        this.access = access;
        this.maxBindings = maxBindings;
    }

    public Event bind(Channel channel, Request.Bind request) {
        Binding binding = permitted(channel, expand(channel, request.binding()));
        VirtualHost host = channel.host();
        Exchange source = host.exchange(binding.source());
        boolean durable =
                isDestinationDurable(channel, binding) && source.declaration().durable();
        Soundness.check(binding, source.declaration(), host.name());
        if (!source.bindings().contains(binding)) {
            requireRoom(host, source, binding);
            topology.bind(host, binding, durable);
        }
        return Event.DONE;
    }

    public Event unbind(Channel channel, Request.Unbind request) {
        Binding binding = permitted(channel, expand(channel, request.binding()));
        VirtualHost host = channel.host();
        Exchange source = host.findExchange(binding.source());
        if (source != null && source.bindings().contains(binding)) {
            topology.unbind(
                    host,
                    binding,
                    isDestinationDurable(channel, binding)
                            && source.declaration().durable());
            if (source.isAbandoned()) {
                exchanges.delete(host, source);
            }
        }
        return Event.DONE;
    }

    private void requireRoom(VirtualHost host, Exchange source, Binding binding) {
        Resource resource = Resource.exchange(source.name(), host.name());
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

    private static Binding permitted(Channel channel, Binding binding) {
        if (binding.destination().isQueue()) {
            channel.permission()
                    .requireOnQueue(Right.WRITE, binding.destination().name());
        } else {
            channel.permission()
                    .requireOnExchange(Right.WRITE, binding.destination().name());
        }
        channel.permission().requireOnExchange(Right.READ, binding.source());
        return binding;
    }

    static void checkEnds(Binding binding) {
        if (!binding.destination().isQueue()) {
            checkBindable(binding.destination().name());
        }
        checkBindable(binding.source());
    }

    private static void checkBindable(String exchange) {
        if (Exchanges.notDefault(exchange).equals(Exchange.CONTROL)) {
            throw ReplyCode.ACCESS_REFUSED.because("operation not permitted on the control exchange");
        }
    }

    /** An empty queue name means the channel's last declared queue, as does an empty key that comes with it. */
    private static Binding expand(Channel channel, Binding binding) {
        checkEnds(binding);
        if (!binding.destination().name().isEmpty()) {
            return binding;
        }
        String queue = channel.expandQueueName("");
        String key = binding.key().isEmpty() ? queue : binding.key();
        return new Binding(binding.source(), Destination.queue(queue), key, binding.arguments());
    }
}

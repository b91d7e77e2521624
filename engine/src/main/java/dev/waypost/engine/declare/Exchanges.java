package dev.waypost.engine.declare;

import dev.waypost.engine.access.Right;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.field.FieldType;
import dev.waypost.engine.field.FieldValue;
import dev.waypost.engine.match.Binding;
import dev.waypost.engine.match.Destination;
import dev.waypost.engine.match.ExchangeType;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.engine.refusal.Resource;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.topology.Exchange;
import dev.waypost.engine.topology.ExchangeDeclaration;
import dev.waypost.engine.topology.Topology;
import dev.waypost.engine.topology.VirtualHost;
import java.util.ArrayDeque;
import java.util.List;

/** Declares and deletes exchanges. */
public final class Exchanges {
    static final String RESERVED_PREFIX = "amq.";

    private final Topology topology;
    private final int maxExchanges;

    public Exchanges(Topology topology, int maxExchanges) {
        this.topology = topology;
        this.maxExchanges = maxExchanges;
    }

    public Event declare(Channel channel, Request.DeclareExchange request) {
        VirtualHost host = channel.host();
        ExchangeDeclaration wanted = request.exchange();
        Resource resource = Resource.exchange(notDefault(wanted.name()), host.name());
        channel.permission().requireOnExchange(Right.CONFIGURE, wanted.name());
        Exchange existing = host.findExchange(wanted.name());
        if (existing == null) {
            checkNotReserved(resource);
            Soundness.check(wanted, host.name());
            String alternate = wanted.arguments().text(Exchange.ALTERNATE);
            if (alternate != null) {
                channel.permission().requireOnExchange(Right.READ, wanted.name());
                channel.permission().requireOnExchange(Right.WRITE, alternate);
            }
            if (topology.declaredExchangeCount() >= maxExchanges) {
                throw Refusal.preconditionFailed(
                        "cannot declare %s: max-exchanges %d is reached".formatted(resource, maxExchanges));
            }
            topology.declare(host, wanted);
            return Event.DONE;
        }
        ExchangeDeclaration current = existing.declaration();
        new Equivalence(resource)
                .field("type", wanted.type(), current.type())
                .field("durable", wanted.durable(), current.durable())
                .field("auto_delete", wanted.autoDelete(), current.autoDelete())
                .field("internal", wanted.internal(), current.internal())
                .arguments(
                        current.type() == ExchangeType.DELAYED
                                ? List.of(Exchange.ALTERNATE, ExchangeType.DELAYED_TYPE)
                                : List.of(Exchange.ALTERNATE),
                        wanted.arguments(),
                        current.arguments());
        Soundness.check(wanted, host.name());
        return Event.DONE;
    }

    public Event inspect(Channel channel, Request.InspectExchange request) {
        channel.host().exchange(notDefault(request.name()));
        return Event.DONE;
    }

    public Event delete(Channel channel, Request.DeleteExchange request) {
        VirtualHost host = channel.host();
        Resource resource = Resource.exchange(notDefault(request.name()), host.name());
        if (request.name().startsWith(RESERVED_PREFIX) || request.name().equals(Exchange.CONTROL)) {
            throw ReplyCode.ACCESS_REFUSED.because("deletion of system " + resource + " not allowed");
        }
        channel.permission().requireOnExchange(Right.CONFIGURE, request.name());
        Exchange exchange = host.findExchange(request.name());
        if (exchange != null) {
            if (request.ifUnused() && !exchange.bindings().isEmpty()) {
                throw Refusal.preconditionFailed(resource + " in use");
            }
            deleteAbandoned(host, deleteOne(host, exchange));
        }
        return Event.DONE;
    }

    /** Deletes the auto-delete exchanges for which these were the last bindings, and so on up the chain. */
    void deleteAbandoned(VirtualHost host, List<Binding> removed) {
        for (ArrayDeque<Binding> work = new ArrayDeque<>(removed); !work.isEmpty(); ) {
            Exchange source = host.findExchange(work.removeFirst().source());
            if (source != null
                    && source.declaration().autoDelete()
                    && source.bindings().isEmpty()) {
                work.addAll(deleteOne(host, source));
            }
        }
    }

    static String notDefault(String name) {
        if (name.isEmpty()) {
            throw ReplyCode.ACCESS_REFUSED.because("operation not permitted on the default exchange");
        }
        return name;
    }

    static void checkNotReserved(Resource resource) {
        if (resource.name().startsWith(RESERVED_PREFIX)) {
            throw ReplyCode.ACCESS_REFUSED.because(
                    "%s name '%s' contains reserved prefix 'amq.*'".formatted(resource.kind(), resource.name()));
        }
    }

    static void checkNamesExchange(FieldTable arguments, String name, Resource subject) {
        FieldValue value = arguments.get(name);
        if (value != null && value.type() != FieldType.TEXT) {
            throw Refusal.preconditionFailed(
                    "invalid type '%s' for arg '%s' in %s".formatted(value.type(), name, subject));
        }
    }

    /** Returns the bindings that led to it. */
    private List<Binding> deleteOne(VirtualHost host, Exchange exchange) {
        List<Binding> incoming = host.bindingsTo(Destination.exchange(exchange.name()));
        topology.delete(host, exchange);
        return incoming;
    }
}

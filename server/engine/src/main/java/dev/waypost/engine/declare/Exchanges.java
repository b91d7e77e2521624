package dev.waypost.engine.declare;

import dev.waypost.engine.access.Right;
import dev.waypost.engine.budget.FairShare;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.field.FieldType;
import dev.waypost.engine.field.FieldValue;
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
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Declares, inspects and deletes exchanges for clients. */
public final class Exchanges {
    static final String RESERVED_PREFIX = "amq.";

    private final Topology topology;
    private final BindingRemoval bindingRemoval;
    private final int maxExchanges;

    public Exchanges(Topology topology, BindingRemoval bindingRemoval, int maxExchanges) {
        this.topology = topology;
        this.bindingRemoval = bindingRemoval;
        this.maxExchanges = maxExchanges;
    }

    /** Null while the bindings to a former exchange of this name are being removed. */
    public @Nullable Event declare(Channel channel, Request.DeclareExchange request) {
        VirtualHost host = channel.host();
        ExchangeDeclaration wanted = request.exchange();
        Resource resource = Resource.exchange(notDefault(wanted.name()), host.name());
        channel.permission().requireOnExchange(Right.CONFIGURE, wanted.name());
        Exchange existing = host.findExchange(wanted.name());
        if (existing == null) {
            checkNotReserved(resource);
            Soundness.check(wanted, host.name());
            String alternate = Exchange.alternateIn(wanted.arguments());
            if (alternate != null) {
                channel.permission().requireOnExchange(Right.READ, wanted.name());
                channel.permission().requireOnExchange(Right.WRITE, alternate);
            }
            if (bindingRemoval.postpones(host, Destination.exchange(wanted.name()))) {
                return null;
            }
            requireRoom(host, wanted, resource);
            topology.declare(host, wanted);
            return Event.DONE;
        }
        ExchangeDeclaration current = existing.declaration();
        new Equivalence(resource)
                .field("type", wanted.type(), current.type())
                .field("durable", wanted.durable(), current.durable())
                .field("auto_delete", wanted.autoDelete(), current.autoDelete())
                .field("internal", wanted.internal(), current.internal())
                .arguments(repeatedArguments(current.type()), wanted.arguments(), current.arguments());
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
            delete(host, exchange);
        }
        return Event.DONE;
    }

    void delete(VirtualHost host, Exchange exchange) {
        topology.delete(host, exchange);
        bindingRemoval.afterDeletion(host, Destination.exchange(exchange.name()));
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

    /** The arguments that a redeclaration must repeat. */
    private static List<String> repeatedArguments(ExchangeType type) {
        return List.of(
                Exchange.ALTERNATE,
                Exchange.X_ALTERNATE,
                type == ExchangeType.DELAYED ? ExchangeType.DELAYED_TYPE : Exchange.DELAYED);
    }

    private void requireRoom(VirtualHost host, ExchangeDeclaration wanted, Resource resource) {
        int count = topology.declaredExchangeCount();
        if (!FairShare.allowsOneMore(maxExchanges, count, host.declaredExchangeCount(), topology.hostCount())) {
            throw Refusal.preconditionFailed("cannot declare %s: %s"
                    .formatted(resource, FairShare.reached("max-exchanges", maxExchanges, count)));
        }
        host.memory().require(Exchange.memoryBytes(wanted), () -> "declare " + resource);
    }
}

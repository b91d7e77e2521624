package dev.waypost.engine.declare;

import dev.waypost.engine.api.access.AccessRight;
import dev.waypost.engine.api.budget.FairShare;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.definition.PolicyTarget;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldType;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.api.refusal.ResourceName;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.policy.PolicyChanges;
import dev.waypost.engine.metadata.Exchange;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.session.Channel;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Declares, inspects and deletes exchanges for clients. */
public record ExchangeRequests(EngineContext context, PolicyChanges policies) {
    static final String RESERVED_PREFIX = "amq.";

    /** Null while the bindings to a former exchange of this name are being removed, or its policy is being found. */
    public @Nullable Event declare(Channel channel, Request.DeclareExchange request) {
        VirtualHost host = channel.host();
        ExchangeDeclaration wanted = request.exchange();
        ResourceName resource = ResourceName.exchange(requireNotDefault(wanted.name()), host.name());
        channel.permission().requireOnExchange(AccessRight.CONFIGURE, wanted.name());
        Exchange existing = host.findExchange(wanted.name());
        if (existing == null) {
            checkNotReserved(resource);
            DeclarationValidator.INSTANCE.check(wanted, host.name());
            String alternate = Exchange.alternateIn(wanted.arguments());
            if (alternate != null) {
                channel.permission().requireOnExchange(AccessRight.READ, wanted.name());
                channel.permission().requireOnExchange(AccessRight.WRITE, alternate);
            }
            if (context.bindingRemoval.mustWait(host, BindingDestination.exchange(wanted.name()))
                    || policies.mustWaitToDeclare(host, PolicyTarget.Kind.EXCHANGE, wanted.name())) {
                return null;
            }
            requireRoom(host, wanted, resource);
            context.topology.declare(host, wanted);
            return Event.DONE;
        }
        ExchangeDeclaration current = existing.declaration();
        new RedeclarationCheck(resource)
                .field("type", wanted.type(), current.type())
                .field("durable", wanted.durable(), current.durable())
                .field("auto_delete", wanted.autoDelete(), current.autoDelete())
                .field("internal", wanted.internal(), current.internal())
                .arguments(repeatedArguments(current.type()), wanted.arguments(), current.arguments());
        DeclarationValidator.INSTANCE.check(wanted, host.name());
        return Event.DONE;
    }

    public Event inspect(Channel channel, Request.InspectExchange request) {
        channel.host().exchange(requireNotDefault(request.name()));
        return Event.DONE;
    }

    public Event delete(Channel channel, Request.DeleteExchange request) {
        VirtualHost host = channel.host();
        ResourceName resource = ResourceName.exchange(requireNotDefault(request.name()), host.name());
        if (request.name().startsWith(RESERVED_PREFIX) || request.name().equals(ExchangeDeclaration.CONTROL)) {
            throw ReplyCode.ACCESS_REFUSED.because("deletion of system " + resource + " not allowed");
        }
        channel.permission().requireOnExchange(AccessRight.CONFIGURE, request.name());
        Exchange exchange = host.findExchange(request.name());
        if (exchange != null) {
            if (request.ifUnused() && context.bindingRemoval.isInUse(host, exchange)) {
                throw Refusal.preconditionFailed(resource + " in use");
            }
            delete(host, exchange);
        }
        return Event.DONE;
    }

    void delete(VirtualHost host, Exchange exchange) {
        context.topology.delete(host, exchange);
        context.bindingRemoval.afterDeletion(host, BindingDestination.exchange(exchange.name()));
    }

    static String requireNotDefault(String name) {
        if (name.isEmpty()) {
            throw ReplyCode.ACCESS_REFUSED.because("operation not permitted on the default exchange");
        }
        return name;
    }

    static void checkNotReserved(ResourceName resource) {
        if (resource.name().startsWith(RESERVED_PREFIX)) {
            throw ReplyCode.ACCESS_REFUSED.because(
                    "%s name '%s' contains reserved prefix 'amq.*'".formatted(resource.kind(), resource.name()));
        }
    }

    static void checkNamesExchange(FieldTable arguments, String name, ResourceName subject) {
        FieldValue value = arguments.get(name);
        if (value != null && value.type() != FieldType.TEXT) {
            throw Refusal.preconditionFailed(
                    "invalid type '%s' for arg '%s' in %s".formatted(value.type(), name, subject));
        }
    }

    /** The arguments that a redeclaration must repeat. */
    private static List<String> repeatedArguments(ExchangeType type) {
        return List.of(
                ExchangeDeclaration.ALTERNATE,
                ExchangeDeclaration.X_ALTERNATE,
                type == ExchangeType.DELAYED ? ExchangeType.DELAYED_TYPE : ExchangeDeclaration.DELAYED);
    }

    private void requireRoom(VirtualHost host, ExchangeDeclaration wanted, ResourceName resource) {
        int limit = context.limits.topology().maxExchanges();
        int count = context.topology.declaredExchangeCount();
        if (!FairShare.allowsOneMore(limit, count, host.declaredExchangeCount(), context.topology.hostCount())) {
            throw Refusal.preconditionFailed(
                    "cannot declare %s: %s".formatted(resource, FairShare.reached("max-exchanges", limit, count)));
        }
        host.memory().require(Exchange.memoryBytes(wanted), () -> "declare " + resource);
    }
}

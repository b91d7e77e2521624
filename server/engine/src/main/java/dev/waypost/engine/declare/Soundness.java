package dev.waypost.engine.declare;

import dev.waypost.engine.field.Arguments;
import dev.waypost.engine.match.Binding;
import dev.waypost.engine.match.ExchangeType;
import dev.waypost.engine.match.TagFilter;
import dev.waypost.engine.queue.QueueDeclaration;
import dev.waypost.engine.queue.QueueSettings;
import dev.waypost.engine.refusal.Resource;
import dev.waypost.engine.setting.ForeignArguments;
import dev.waypost.engine.topology.Exchange;
import dev.waypost.engine.topology.ExchangeDeclaration;

/**
 * Refuses a queue, exchange or binding whose declaration is invalid whatever the broker's state. Usable from any
 * thread, so a definitions file can be checked before it is imported.
 */
public final class Soundness {
    private Soundness() {}

    public static QueueSettings check(QueueDeclaration queue, String host) {
        Resource resource = Resource.queue(queue.name(), host);
        Exchanges.checkNamesExchange(queue.arguments(), "x-dead-letter-exchange", resource);
        QueueSettings settings = QueueSettings.of(Arguments.checked(queue.arguments(), resource));
        QueueTypes.check(queue, resource);
        ForeignArguments.checkQueue(Arguments.checked(queue.arguments(), resource));
        return settings;
    }

    public static void check(ExchangeDeclaration exchange, String host) {
        Resource resource = Resource.exchange(exchange.name(), host);
        Exchanges.checkNamesExchange(exchange.arguments(), Exchange.ALTERNATE, resource);
        Exchanges.checkNamesExchange(exchange.arguments(), Exchange.X_ALTERNATE, resource);
        Arguments arguments = Arguments.checked(exchange.arguments(), resource);
        arguments.flag(Exchange.DELAYED);
        exchange.type().newMatcher(arguments);
        ForeignArguments.checkExchange(arguments);
    }

    public static void check(Binding binding, ExchangeDeclaration source, String host) {
        Bindings.checkEnds(binding);
        Arguments ofSource = Arguments.accepted(source.arguments());
        Arguments arguments = Arguments.checked(binding.arguments(), Resource.exchange(source.name(), host));
        source.type().newMatcher(ofSource).check(binding);
        TagFilter.of(arguments);
        if (source.type() == ExchangeType.HEADERS) {
            ForeignArguments.checkHeadersBinding(arguments, ofSource);
        }
    }
}

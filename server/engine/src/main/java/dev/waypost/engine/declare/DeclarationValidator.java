package dev.waypost.engine.declare;

import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.argument.UnsupportedArguments;
import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.refusal.ResourceName;
import dev.waypost.engine.metadata.Exchange;
import dev.waypost.engine.metadata.match.TagFilter;

/**
 * Refuses a queue, exchange or binding whose declaration is invalid whatever the broker's state. Usable from any
 * thread, so a definitions file can be checked before it is imported.
 */
public final class DeclarationValidator {
    private DeclarationValidator() {}

    public static QueueSettings check(QueueDeclaration queue, String host) {
        ResourceName resource = ResourceName.queue(queue.name(), host);
        ExchangeRequests.checkNamesExchange(queue.arguments(), "x-dead-letter-exchange", resource);
        QueueSettings settings = QueueSettings.of(ArgumentReader.strict(queue.arguments(), resource));
        QueueTypes.check(queue, resource);
        UnsupportedArguments.checkQueue(ArgumentReader.strict(queue.arguments(), resource));
        return settings;
    }

    public static void check(ExchangeDeclaration exchange, String host) {
        ResourceName resource = ResourceName.exchange(exchange.name(), host);
        ExchangeRequests.checkNamesExchange(exchange.arguments(), Exchange.ALTERNATE, resource);
        ExchangeRequests.checkNamesExchange(exchange.arguments(), Exchange.X_ALTERNATE, resource);
        ArgumentReader arguments = ArgumentReader.strict(exchange.arguments(), resource);
        arguments.flag(Exchange.DELAYED);
        exchange.type().newMatcher(arguments);
        UnsupportedArguments.checkExchange(arguments);
    }

    public static void check(Binding binding, ExchangeDeclaration source, String host) {
        BindingRequests.checkEnds(binding);
        ArgumentReader ofSource = ArgumentReader.lenient(source.arguments());
        ArgumentReader arguments =
                ArgumentReader.strict(binding.arguments(), ResourceName.exchange(source.name(), host));
        source.type().newMatcher(ofSource).check(binding);
        TagFilter.of(arguments);
        if (source.type() == ExchangeType.HEADERS) {
            UnsupportedArguments.checkHeadersBinding(arguments, ofSource);
        }
    }
}

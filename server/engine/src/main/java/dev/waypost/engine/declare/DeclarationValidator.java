package dev.waypost.engine.declare;

import dev.waypost.engine.api.admin.DeclarationCheck;
import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.argument.UnsupportedArguments;
import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.refusal.ResourceName;
import dev.waypost.engine.metadata.match.BindingMatcher;
import dev.waypost.engine.metadata.match.TagFilter;

/** The checks of a declaration that need no state. Usable from any thread. */
public final class DeclarationValidator implements DeclarationCheck {
    public static final DeclarationValidator INSTANCE = new DeclarationValidator();

    private DeclarationValidator() {}

    @Override
    public QueueSettings check(QueueDeclaration queue, String host) {
        ResourceName resource = ResourceName.queue(queue.name(), host);
        ExchangeRequests.checkNamesExchange(queue.arguments(), "x-dead-letter-exchange", resource);
        QueueSettings settings = QueueSettings.of(ArgumentReader.strict(queue.arguments(), resource));
        if (queue.exclusive() && settings.shardGroup() != null) {
            ArgumentReader.strict(queue.arguments(), resource)
                    .invalid(QueueSettings.SHARD_GROUP, "an exclusive queue is always on shard 0");
        }
        QueueTypes.check(queue, resource);
        UnsupportedArguments.checkQueue(ArgumentReader.strict(queue.arguments(), resource));
        return settings;
    }

    @Override
    public void check(ExchangeDeclaration exchange, String host) {
        ResourceName resource = ResourceName.exchange(exchange.name(), host);
        ExchangeRequests.checkNamesExchange(exchange.arguments(), ExchangeDeclaration.ALTERNATE, resource);
        ExchangeRequests.checkNamesExchange(exchange.arguments(), ExchangeDeclaration.X_ALTERNATE, resource);
        ArgumentReader arguments = ArgumentReader.strict(exchange.arguments(), resource);
        arguments.flag(ExchangeDeclaration.DELAYED);
        BindingMatcher.of(exchange.type(), arguments);
        UnsupportedArguments.checkExchange(arguments);
    }

    @Override
    public void check(Binding binding, ExchangeDeclaration source, String host) {
        BindingRequests.checkEnds(binding);
        ArgumentReader ofSource = ArgumentReader.lenient(source.arguments());
        ArgumentReader arguments =
                ArgumentReader.strict(binding.arguments(), ResourceName.exchange(source.name(), host));
        BindingMatcher.of(source.type(), ofSource).check(binding);
        TagFilter.of(arguments);
        if (source.type() == ExchangeType.HEADERS) {
            UnsupportedArguments.checkHeadersBinding(arguments, ofSource);
        }
    }
}

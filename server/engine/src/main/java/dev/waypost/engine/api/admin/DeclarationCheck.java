package dev.waypost.engine.api.admin;

import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.QueueDeclaration;

/**
 * Refuses a queue, exchange or binding whose declaration is invalid whatever the broker's state, so that a definitions
 * file can be checked before it is imported.
 */
public interface DeclarationCheck {
    QueueSettings check(QueueDeclaration queue, String host);

    void check(ExchangeDeclaration exchange, String host);

    void check(Binding binding, ExchangeDeclaration source, String host);
}

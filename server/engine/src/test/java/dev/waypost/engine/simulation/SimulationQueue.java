package dev.waypost.engine.simulation;

import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;

/** The queues that clients use. A name always has the same arguments, so a feature adds a constant. */
enum SimulationQueue {
    PLAIN,
    /** Seldom consumed, so that its messages grow old. */
    BACKLOG,
    RANKED,
    TIMED,
    DROPPING,
    REJECTING,
    TRANSIENT,
    EXCLUSIVE,
    /** Takes all dead letters and nothing else, and is never purged or deleted. */
    DEAD;

    static final int MAX_PRIORITY = 2;
    static final String DEAD_LETTER_EXCHANGE = "amq.direct";
    static final Binding DEAD_LETTER_BINDING =
            new Binding(DEAD_LETTER_EXCHANGE, BindingDestination.queue(DEAD.name()), "dead", FieldTable.EMPTY);

    QueueDeclaration declaration() {
        FieldTable none = FieldTable.EMPTY;
        FieldTable arguments = switch (this) {
            case RANKED -> none.with("x-max-priority", FieldValue.of(MAX_PRIORITY));
            case TIMED -> none.with("x-message-ttl", FieldValue.of(5000));
            case DROPPING -> none.with("x-max-length", FieldValue.of(12));
            case REJECTING -> none.with("x-max-length", FieldValue.of(12)).with("x-overflow", "reject-publish");
            default -> none;
        };
        // The clock jumps by days, and this model takes a delivery to be held until its client lets go.
        arguments = arguments.with("x-consumer-timeout", FieldValue.of(ArgumentReader.MAX_MILLIS));
        if (hasDeadLetters()) {
            arguments = arguments
                    .with("x-dead-letter-exchange", DEAD_LETTER_EXCHANGE)
                    .with("x-dead-letter-routing-key", DEAD_LETTER_BINDING.key());
        }
        return new QueueDeclaration(name(), isDurable(), this == EXCLUSIVE, false, arguments);
    }

    boolean isDurable() {
        return this != TRANSIENT && this != EXCLUSIVE;
    }

    boolean hasDeadLetters() {
        return deadLettersByLimit() || this == RANKED;
    }

    boolean deadLettersByLimit() {
        return this == TIMED || this == DROPPING;
    }
}

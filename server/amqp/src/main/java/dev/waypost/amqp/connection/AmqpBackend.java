package dev.waypost.amqp.connection;

import dev.waypost.engine.api.access.LoginVerifier;
import dev.waypost.engine.api.budget.ClientBudgets;
import dev.waypost.engine.api.client.SplitBodyReader;
import dev.waypost.engine.api.client.Submission;
import java.util.List;
import java.util.function.Consumer;

/**
 * What connections need from the rest of the broker.
 *
 * @param engine takes submissions, from any thread
 */
public record AmqpBackend(
        Consumer<List<Submission>> engine,
        SplitBodyReader bodies,
        LoginVerifier loginVerifier,
        ClientBudgets budgets,
        String version) {
    /** The version that the broker reports as RabbitMQ's. Clients compare it with the releases that they know. */
    public static final String RABBITMQ_VERSION = "4.2.0";
}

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
        String version) {}

package dev.waypost.amqp.connection;

import dev.waypost.engine.access.Logins;
import dev.waypost.engine.budget.ClientBudgets;
import dev.waypost.engine.client.SplitBodies;
import dev.waypost.engine.client.Submission;
import java.util.List;
import java.util.function.Consumer;

/**
 * What connections need from the rest of the broker.
 *
 * @param engine takes submissions, from any thread
 */
public record Backend(
        Consumer<List<Submission>> engine, SplitBodies bodies, Logins logins, ClientBudgets budgets, String version) {}

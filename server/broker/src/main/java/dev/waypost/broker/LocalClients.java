package dev.waypost.broker;

import dev.waypost.amqp.connection.AmqpBackend;
import dev.waypost.amqp.connection.AmqpLimits;
import dev.waypost.broker.cluster.ResourceAlarms;
import dev.waypost.engine.api.access.LoginVerifier;
import dev.waypost.engine.api.budget.ClientBudgets;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Opens in-process connections: to one broker, with which they end, or through a node's connection layer, where they
 * outlive a leader.
 */
public final class LocalClients implements AutoCloseable {
    final AmqpBackend backend;
    final AmqpLimits limits;
    private final ResourceAlarms alarms;
    final Executor callbacks;
    final PendingFutures pending = new PendingFutures();

    /**
     * Gives them what this node's AMQP clients have.
     *
     * @param callbacks one thread, on which all their futures complete
     */
    public LocalClients(AmqpBackend backend, AmqpLimits limits, ResourceAlarms alarms, Executor callbacks) {
        this.backend = backend;
        this.limits = limits;
        this.alarms = alarms;
        this.callbacks = callbacks;
    }

    /** Opens a connection with one channel. If the login is refused, the connection's first call fails. */
    public LocalConnection connect(Request.Connect login, Consumer<Event> listener) {
        return new LocalConnection(this, login, listener);
    }

    public ClientBudgets budgets() {
        return backend.budgets();
    }

    public ResourceAlarms resourceAlarms() {
        return alarms;
    }

    /** The one that AMQP logins use, so that guesses on either port are throttled together. */
    public LoginVerifier loginVerifier() {
        return backend.loginVerifier();
    }

    /** Ends every connection, and fails its calls. */
    @Override
    public void close() {
        pending.stop();
    }
}

package dev.waypost.engine;

import dev.waypost.engine.access.Permission;
import dev.waypost.engine.access.User;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Output;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.declare.QueueLife;
import dev.waypost.engine.dispatch.Settlements;
import dev.waypost.engine.dispatch.Subscriptions;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Connection;
import dev.waypost.engine.session.ConnectionLimit;
import dev.waypost.engine.session.Connections;
import dev.waypost.engine.topology.VirtualHost;
import dev.waypost.engine.transaction.Transactions;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Logs connections in, and closes connections and channels together with their consumers, transactions, unacked
 * deliveries and exclusive queues.
 */
final class Sessions implements Connections {
    private final State state;
    private final Subscriptions subscriptions;
    private final Settlements settlements;
    private final Transactions transactions;
    private final QueueLife life;
    private final ConnectionLimit limit;
    private final Schedule schedule;
    private final List<Consumer<Channel>> closeListeners = new ArrayList<>();
    private final Set<Connection> loggedIn = new LinkedHashSet<>();
    private long loginCount;

    Sessions(
            State state,
            Subscriptions subscriptions,
            Settlements settlements,
            Transactions transactions,
            QueueLife life,
            ConnectionLimit limit,
            Schedule schedule) {
        this.state = state;
        this.subscriptions = subscriptions;
        this.settlements = settlements;
        this.transactions = transactions;
        this.life = life;
        this.limit = limit;
        this.schedule = schedule;
    }

    /** The listener is called for each channel that closes, so that it can drop its state for that channel. */
    void onClose(Consumer<Channel> listener) {
        closeListeners.add(listener);
    }

    Event findUser(Request.FindUser request) {
        return new Event.UserFound(state.users.find(request.name()));
    }

    Event connect(Connection connection, Request.Connect request) {
        VirtualHost host = state.topology.findHost(request.virtualHost());
        if (host == null) {
            throw ReplyCode.NOT_ALLOWED.because("vhost " + request.virtualHost() + " not found");
        }
        Permission permission = request.trusted()
                ? Permission.full(request.user(), host.name())
                : state.permissions.find(request.user(), host.name());
        if (permission == null) {
            throw ReplyCode.NOT_ALLOWED.because(
                    "access to vhost '%s' refused for user '%s'".formatted(host.name(), request.user()));
        }
        User user = state.users.find(request.user());
        boolean mayImpersonate = user != null && user.tags().contains("impersonator");
        Connection.Login login = new Connection.Login(
                ++loginCount,
                request.user(),
                host,
                request.origin(),
                schedule.nowMillis(),
                request.wantsCancelNotice(),
                request.trusted(),
                mayImpersonate,
                mayImpersonate || (user != null && user.isAdministrator()));
        limit.admit(login, connection.account());
        connection.logIn(login);
        connection.permit(permission);
        loggedIn.add(connection);
        return Event.DONE;
    }

    Event splitBodySent(Connection connection) {
        connection.splitBodySent();
        return Event.DONE;
    }

    /**
     * Closes a channel.
     *
     * @param channel null if the broker has closed it already; the client's close is answered all the same
     */
    Event close(@Nullable Channel channel) {
        if (channel != null) {
            end(channel, settlements::abandon);
        }
        return Event.DONE;
    }

    @Override
    public List<Connection> all() {
        return List.copyOf(loggedIn);
    }

    @Override
    public void force(Connection connection, String reason) {
        end(connection, settlements::release);
        connection.send(new Output(0, 0, new Event.Refused(ReplyCode.CONNECTION_FORCED.because(reason))));
    }

    @Override
    public void refuse(Channel channel, Refusal refusal) {
        end(channel, settlements::release);
        channel.send(new Event.Refused(refusal));
    }

    Event disconnect(Connection connection, boolean lost) {
        end(connection, lost ? settlements::lose : settlements::abandon);
        return Event.DONE;
    }

    private void end(Connection connection, Consumer<Channel> returnDeliveries) {
        connection.channels().forEach(channel -> end(channel, returnDeliveries));
        life.deleteAll(List.copyOf(connection.exclusiveQueues()));
        if (loggedIn.remove(connection)) {
            limit.release(connection.login());
        }
        connection.logOut();
    }

    private void end(Channel channel, Consumer<Channel> returnDeliveries) {
        channel.announceConfirms();
        if (channel.transaction() != null) {
            transactions.rollBack(channel);
        }
        state.staging.release(channel.uploadStage());
        subscriptions.cancelAll(channel);
        returnDeliveries.accept(channel);
        channel.connection().remove(channel);
        closeListeners.forEach(listener -> listener.accept(channel));
    }
}

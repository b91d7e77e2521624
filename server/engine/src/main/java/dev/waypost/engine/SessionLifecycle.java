package dev.waypost.engine;

import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.ShardRequest;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.delivery.DeliveryWiring;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.publish.PublishAndAckRequests;
import dev.waypost.engine.runtime.EngineClock;
import dev.waypost.engine.session.ActiveConnections;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Connection;
import dev.waypost.engine.session.ConnectionLimit;
import dev.waypost.engine.session.QueueLifecycle;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Logs connections in, and closes connections and channels together with their consumers, transactions, unacked
 * deliveries and exclusive queues.
 */
final class SessionLifecycle implements ActiveConnections {
    private final DurableState state;
    private final DeliveryWiring delivery;
    private final PublishAndAckRequests transactions;
    private final QueueLifecycle queueLifecycle;
    private final ConnectionLimit limit;
    private final EngineClock clock;
    private final Set<Connection> loggedIn = new LinkedHashSet<>();
    private long loginCount;

    SessionLifecycle(
            EngineContext context, DurableState state, DeliveryWiring delivery, PublishAndAckRequests transactions) {
        this.state = state;
        this.delivery = delivery;
        this.transactions = transactions;
        this.queueLifecycle = context.queueLifecycle;
        this.limit =
                new ConnectionLimit(context.topology, context.limits.topology().maxConnections());
        this.clock = context.clock;
    }

    Event findUser(Request.FindUser request) {
        return new Event.UserFound(state.users.find(request.name()));
    }

    Event connect(Connection connection, Request.Connect request) {
        return connect(connection, request, ++loginCount, true);
    }

    Event join(Connection connection, ShardRequest.Join request) {
        connection.markMultiplexed();
        return connect(connection, request.login(), request.id(), request.isHome());
    }

    private Event connect(Connection connection, Request.Connect request, long id, boolean isHome) {
        if (connection.isForceClosed()) {
            throw ReplyCode.CONNECTION_FORCED.because("the connection has been closed");
        }
        VirtualHost host = state.topology.findHost(request.virtualHost());
        if (host == null) {
            throw ReplyCode.NOT_ALLOWED.because("vhost " + request.virtualHost() + " not found");
        }
        Permission permission = permissionOf(request.user(), host, request.trusted());
        if (permission == null && isHome) {
            throw ReplyCode.NOT_ALLOWED.because(
                    "access to vhost '%s' refused for user '%s'".formatted(host.name(), request.user()));
        }
        User user = state.users.find(request.user());
        boolean mayImpersonate = user != null && user.tags().contains("impersonator");
        Connection.Login login = new Connection.Login(
                id,
                request.user(),
                host,
                request.origin(),
                clock.nowMillis(),
                request.wantsCancelNotice(),
                request.trusted(),
                mayImpersonate,
                mayImpersonate || (user != null && user.isAdministrator()),
                isHome);
        limit.admit(login, connection.account());
        logIn(connection, login, permission);
        return Event.DONE;
    }

    @Override
    public void restore(Connection connection, Connection.Login login) {
        loginCount = Math.max(loginCount, login.id());
        limit.restore(login);
        logIn(connection, login, permissionOf(login.user(), login.host(), login.trusted()));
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
            end(channel, delivery.ackHandler::abandonAll);
        }
        return Event.DONE;
    }

    @Override
    public List<Connection> all() {
        return List.copyOf(loggedIn);
    }

    @Override
    public void forceClose(Connection connection, String reason) {
        connection.markForceClosed();
        end(connection, delivery.ackHandler::requeueAll);
        connection.send(new Output(0, 0, new Event.Refused(ReplyCode.CONNECTION_FORCED.because(reason))));
    }

    @Override
    public void closeChannel(Channel channel, Refusal refusal) {
        end(channel, delivery.ackHandler::requeueAll);
        channel.send(new Event.Refused(refusal));
    }

    Event disconnect(Connection connection, boolean lost) {
        end(connection, lost ? delivery.ackHandler::failAll : delivery.ackHandler::abandonAll);
        return Event.DONE;
    }

    private @Nullable Permission permissionOf(String user, VirtualHost host, boolean trusted) {
        return trusted ? Permission.full(user, host.name()) : state.permissions.find(user, host.name());
    }

    private void logIn(Connection connection, Connection.Login login, @Nullable Permission permission) {
        connection.logIn(login);
        connection.setPermission(
                permission != null
                        ? permission
                        : Permission.none(login.user(), login.host().name()));
        loggedIn.add(connection);
    }

    private void end(Connection connection, Consumer<Channel> requeueUnacked) {
        connection.channels().forEach(channel -> end(channel, requeueUnacked));
        queueLifecycle.deleteAll(List.copyOf(connection.exclusiveQueues()));
        if (loggedIn.remove(connection)) {
            limit.release(connection.login());
        }
        connection.logOut();
    }

    private void end(Channel channel, Consumer<Channel> requeueUnacked) {
        channel.queueConfirms();
        if (channel.transaction() != null) {
            transactions.rollBack(channel);
        }
        state.staging.release(channel.uploadStage());
        delivery.consumeHandler.cancelAll(channel);
        requeueUnacked.accept(channel);
        channel.connection().remove(channel);
        delivery.timeouts.stopWatching(channel);
        delivery.receipts.removeChannel(channel);
    }
}

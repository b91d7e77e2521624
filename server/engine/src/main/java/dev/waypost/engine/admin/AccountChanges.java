package dev.waypost.engine.admin;

import dev.waypost.engine.api.access.AccessRight;
import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.admin.AccountAdmin;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.metadata.ConsoleSessions;
import dev.waypost.engine.metadata.PermissionRegistry;
import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.metadata.UserRegistry;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.session.ActiveConnections;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Connection;
import dev.waypost.engine.session.Subscription;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Changes users and their permissions, and applies each change to the open connections. */
public final class AccountChanges implements AccountAdmin {
    private final UserRegistry users;
    private final PermissionRegistry permissions;
    private final Topology topology;
    private final ActiveConnections connections;

    public AccountChanges(
            UserRegistry users, PermissionRegistry permissions, Topology topology, ActiveConnections connections) {
        this.users = users;
        this.permissions = permissions;
        this.topology = topology;
        this.connections = connections;
        topology.onHostDeletion(
                host -> revokeAll(permission -> permission.host().equals(host)));
    }

    @Override
    public List<User> users() {
        return users.all();
    }

    @Override
    public @Nullable User findUser(String name) {
        return users.find(name);
    }

    @Override
    public ConsoleSessions sessions() {
        return users.sessions();
    }

    @Override
    public List<Permission> permissions() {
        return permissions.all();
    }

    @Override
    public @Nullable Permission findPermission(String user, String host) {
        return permissions.find(user, host);
    }

    @Override
    public Permission requirePermission(String user, String host) {
        Permission permission = permissions.find(user, host);
        if (permission == null) {
            throw ReplyCode.ACCESS_REFUSED.because("access to vhost '%s' refused for user '%s'".formatted(host, user));
        }
        return permission;
    }

    @Override
    public boolean save(User user) {
        WireStrings.checkName("a user", user.name());
        if (!user.isAdministrator()) {
            refuseIfLastAdministrator(user.name());
        }
        boolean isNew = users.find(user.name()) == null;
        users.checkRoom(user);
        users.save(user);
        return isNew;
    }

    @Override
    public boolean deleteUser(String name) {
        if (users.find(name) == null) {
            return false;
        }
        refuseIfLastAdministrator(name);
        closeConnectionsOf(name);
        revokeAll(permission -> permission.user().equals(name));
        users.delete(name);
        return true;
    }

    @Override
    public boolean grant(Permission permission) {
        topology.requireHost(permission.host());
        if (users.find(permission.user()) == null) {
            throw ReplyCode.NOT_FOUND.because("no user '" + permission.user() + "'");
        }
        boolean isNew = permissions.find(permission.user(), permission.host()) == null;
        permissions.checkRoom(permission);
        permissions.grant(permission);
        applyToOpenConnections(permission);
        return isNew;
    }

    @Override
    public boolean revoke(String user, String host) {
        Permission permission = permissions.find(user, host);
        if (permission != null) {
            permissions.revoke(permission);
            applyToOpenConnections(Permission.none(user, host));
        }
        return permission != null;
    }

    public void closeConnectionsOf(String deletedUser) {
        connectionsOf(deletedUser)
                .forEach(connection -> connections.forceClose(connection, "user '" + deletedUser + "' is deleted"));
    }

    private void revokeAll(Predicate<Permission> which) {
        permissions.all().stream().filter(which).forEach(permissions::revoke);
    }

    /** Without an administrator, nobody could ever create another. */
    private void refuseIfLastAdministrator(String name) {
        User leaving = users.find(name);
        if (leaving != null
                && leaving.isAdministrator()
                && users.all().stream().filter(User::isAdministrator).count() == 1) {
            throw Refusal.preconditionFailed("user '" + name + "' is the last administrator");
        }
    }

    public void applyToOpenConnections(Permission permission) {
        for (Connection connection : connectionsOf(permission.user())) {
            if (connection.login().host().name().equals(permission.host())) {
                connection.setPermission(permission);
                connection.channels().forEach(this::closeIfReadAccessIsLost);
            }
        }
    }

    private void closeIfReadAccessIsLost(Channel channel) {
        try {
            for (Subscription consumer : channel.subscriptions().values()) {
                Queue queue = consumer.consumers().queue();
                channel.permission().requireOnQueue(AccessRight.READ, queue.name());
            }
        } catch (Refusal refusal) {
            connections.closeChannel(channel, refusal);
        }
    }

    private List<Connection> connectionsOf(String user) {
        return connections.all().stream()
                .filter(connection -> !connection.login().trusted()
                        && connection.login().user().equals(user))
                .toList();
    }
}

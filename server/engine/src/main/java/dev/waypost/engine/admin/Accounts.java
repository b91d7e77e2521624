package dev.waypost.engine.admin;

import dev.waypost.engine.access.ConsoleSessions;
import dev.waypost.engine.access.Permission;
import dev.waypost.engine.access.Permissions;
import dev.waypost.engine.access.Right;
import dev.waypost.engine.access.User;
import dev.waypost.engine.access.Users;
import dev.waypost.engine.field.Wire;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Connection;
import dev.waypost.engine.session.Connections;
import dev.waypost.engine.topology.Topology;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Changes users and their permissions, and applies each change to the open connections. */
public final class Accounts {
    private final Users users;
    private final Permissions permissions;
    private final Topology topology;
    private final Connections connections;

    public Accounts(Users users, Permissions permissions, Topology topology, Connections connections) {
        this.users = users;
        this.permissions = permissions;
        this.topology = topology;
        this.connections = connections;
        topology.onHostDeletion(
                host -> revokeAll(permission -> permission.host().equals(host)));
    }

    public List<User> users() {
        return users.all();
    }

    public @Nullable User findUser(String name) {
        return users.find(name);
    }

    public ConsoleSessions sessions() {
        return users.sessions();
    }

    public List<Permission> permissions() {
        return permissions.all();
    }

    public @Nullable Permission findPermission(String user, String host) {
        return permissions.find(user, host);
    }

    public Permission requirePermission(String user, String host) {
        Permission permission = permissions.find(user, host);
        if (permission == null) {
            throw ReplyCode.ACCESS_REFUSED.because("access to vhost '%s' refused for user '%s'".formatted(host, user));
        }
        return permission;
    }

    /** Returns whether the user is new. */
    public boolean save(User user) {
        Wire.checkName("a user", user.name());
        if (!user.isAdministrator()) {
            keepAnAdministratorBeside(user.name());
        }
        boolean isNew = users.find(user.name()) == null;
        users.checkRoom(user);
        users.save(user);
        return isNew;
    }

    /** Closes the user's connections too. Returns whether there was such a user. */
    public boolean deleteUser(String name) {
        if (users.find(name) == null) {
            return false;
        }
        keepAnAdministratorBeside(name);
        connectionsOf(name).forEach(connection -> connections.force(connection, "user '" + name + "' is deleted"));
        revokeAll(permission -> permission.user().equals(name));
        users.delete(name);
        return true;
    }

    /** Returns whether the user had no permission in that host before. */
    public boolean grant(Permission permission) {
        topology.requireHost(permission.host());
        if (users.find(permission.user()) == null) {
            throw ReplyCode.NOT_FOUND.because("no user '" + permission.user() + "'");
        }
        boolean isNew = permissions.find(permission.user(), permission.host()) == null;
        permissions.checkRoom(permission);
        permissions.grant(permission);
        enforce(permission);
        return isNew;
    }

    /** Returns whether there was such a permission. */
    public boolean revoke(String user, String host) {
        Permission permission = permissions.find(user, host);
        if (permission != null) {
            permissions.revoke(permission);
            enforce(Permission.none(user, host));
        }
        return permission != null;
    }

    private void revokeAll(Predicate<Permission> which) {
        permissions.all().stream().filter(which).forEach(permissions::revoke);
    }

    /** Without an administrator, nobody could ever create another. */
    private void keepAnAdministratorBeside(String name) {
        User leaving = users.find(name);
        if (leaving != null
                && leaving.isAdministrator()
                && users.all().stream().filter(User::isAdministrator).count() == 1) {
            throw Refusal.preconditionFailed("user '" + name + "' is the last administrator");
        }
    }

    private void enforce(Permission permission) {
        for (Connection connection : connectionsOf(permission.user())) {
            if (connection.login().host().name().equals(permission.host())) {
                connection.permit(permission);
                connection.channels().forEach(this::endIfItReadsTooMuch);
            }
        }
    }

    private void endIfItReadsTooMuch(Channel channel) {
        try {
            channel.subscriptions()
                    .values()
                    .forEach(consumer -> channel.permission()
                            .requireOnQueue(
                                    Right.READ, consumer.audience().queue().name()));
        } catch (Refusal refusal) {
            connections.refuse(channel, refusal);
        }
    }

    private List<Connection> connectionsOf(String user) {
        return connections.all().stream()
                .filter(connection -> !connection.login().trusted()
                        && connection.login().user().equals(user))
                .toList();
    }
}

package dev.waypost.engine.api.admin;

import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.access.User;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Users and their permissions. A change takes effect on the connections that are open. */
public interface AccountAdmin {
    List<User> users();

    @Nullable
    User findUser(String name);

    ConsoleSessionAdmin sessions();

    List<Permission> permissions();

    @Nullable
    Permission findPermission(String user, String host);

    Permission requirePermission(String user, String host);

    /** Returns whether the user is new. */
    boolean save(User user);

    /** Closes the user's connections too. Returns whether there was such a user. */
    boolean deleteUser(String name);

    /** Returns whether the user had no permission in that host before. */
    boolean grant(Permission permission);

    /** Returns whether there was such a permission. */
    boolean revoke(String user, String host);
}

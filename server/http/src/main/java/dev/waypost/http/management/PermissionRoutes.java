package dev.waypost.http.management;

import static dev.waypost.http.management.Management.delete;
import static dev.waypost.http.management.Management.deleted;
import static dev.waypost.http.management.Management.found;
import static dev.waypost.http.management.Management.list;
import static dev.waypost.http.management.Management.one;
import static dev.waypost.http.management.Management.put;
import static dev.waypost.http.route.Access.ADMINISTRATOR;

import dev.waypost.engine.access.Permission;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.form.PermissionForm;
import dev.waypost.http.listing.Listing;
import dev.waypost.http.route.Call;
import dev.waypost.http.route.Precondition;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** Lists, grants and revokes users' permissions in virtual hosts. */
final class PermissionRoutes {
    private static final String ONE = "/api/permissions/{vhost}/{user}";
    private static final String KIND = "permissions in that vhost for user";

    private final Desk desk;

    PermissionRoutes(Desk desk) {
        this.desk = desk;
    }

    List<Route> routes() {
        return List.of(
                list("/api/permissions", ADMINISTRATOR, "All permissions").to(call -> listed(call, permission -> true)),
                list("/api/vhosts/{vhost}/permissions", ADMINISTRATOR, "The permissions in a virtual host")
                        .to(call -> listed(call, permission -> permission.host().equals(call.virtualHost()))),
                list("/api/users/{user}/permissions", ADMINISTRATOR, "A user's permissions")
                        .to(this::ofUser),
                one(ONE, ADMINISTRATOR, "A user's permissions in a virtual host")
                        .to(this::show),
                put(ONE, ADMINISTRATOR, "Sets a user's permissions in a virtual host")
                        .json(PermissionForm.FIELDS)
                        .with(Route.Trait.MISSING_VHOST)
                        .to(this::grant),
                delete(ONE, ADMINISTRATOR, "Takes a user's permissions in a virtual host away")
                        .to(this::revoke));
    }

    private CompletableFuture<Reply> listed(Call call, Predicate<Permission> which) {
        return desk.ask(office -> office.accounts().permissions())
                .thenApply(all -> Listing.of(
                        call.query(),
                        PermissionForm.SHAPE,
                        all.stream()
                                .filter(which)
                                .sorted(Comparator.comparing(Permission::host).thenComparing(Permission::user))
                                .toList()));
    }

    private CompletableFuture<Reply> ofUser(Call call) {
        String name = call.path("user");
        return desk.ask(office -> found(office.accounts().findUser(name), "user", name))
                .thenCompose(
                        user -> listed(call, permission -> permission.user().equals(name)));
    }

    private CompletableFuture<Reply> show(Call call) {
        String user = call.path("user");
        return desk.ask(office -> found(office.accounts().findPermission(user, call.virtualHost()), KIND, user))
                .thenApply(permission -> Listing.one(call.query(), PermissionForm.SHAPE, permission));
    }

    private CompletableFuture<Reply> grant(Call call) {
        Permission permission = PermissionForm.read(call.path("user"), call.virtualHost(), call.json());
        call.audit("configure %s, write %s, read %s"
                .formatted(permission.configure(), permission.write(), permission.read()));
        return desk.ask(office -> {
            // A 400, as in RabbitMQ.
            if (!office.hosts().exists(permission.host()) || office.accounts().findUser(permission.user()) == null) {
                throw Refusal.preconditionFailed("vhost_or_user_not_found");
            }
            return Precondition.of(call, "a permission in that vhost for user", permission.user())
                    .save(
                            office.accounts().findPermission(permission.user(), permission.host()) != null,
                            () -> office.accounts().grant(permission));
        });
    }

    private CompletableFuture<Reply> revoke(Call call) {
        String user = call.path("user");
        return desk.ask(office -> office.accounts().revoke(user, call.virtualHost()))
                .thenApply(existed -> deleted(existed, KIND, user));
    }
}

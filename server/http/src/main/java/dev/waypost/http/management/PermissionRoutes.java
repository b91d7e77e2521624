package dev.waypost.http.management;

import static dev.waypost.http.management.ManagementApi.delete;
import static dev.waypost.http.management.ManagementApi.deleted;
import static dev.waypost.http.management.ManagementApi.list;
import static dev.waypost.http.management.ManagementApi.orNotFound;
import static dev.waypost.http.management.ManagementApi.put;
import static dev.waypost.http.management.ManagementApi.single;
import static dev.waypost.http.route.AccessLevel.ADMINISTRATOR;

import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.listing.ListQuery;
import dev.waypost.http.resource.PermissionJson;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Precondition;
import dev.waypost.http.route.Reply;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** Lists, grants and revokes users' permissions in virtual hosts. */
record PermissionRoutes(EngineAccess engine) {
    private static final String ONE = "/api/permissions/{vhost}/{user}";
    private static final String KIND = "permissions in that vhost for user";
    private static final Comparator<Permission> BY_HOST_AND_USER =
            Comparator.comparing(Permission::host).thenComparing(Permission::user);

    List<HttpRoute> routes() {
        return List.of(
                list("/api/permissions", ADMINISTRATOR, "All permissions").to(call -> listed(call, permission -> true)),
                list("/api/vhosts/{vhost}/permissions", ADMINISTRATOR, "The permissions in a virtual host")
                        .to(call -> listed(call, permission -> permission.host().equals(call.virtualHost()))),
                list("/api/users/{user}/permissions", ADMINISTRATOR, "A user's permissions")
                        .to(this::ofUser),
                single(ONE, ADMINISTRATOR, "A user's permissions in a virtual host")
                        .to(this::show),
                put(ONE, ADMINISTRATOR, "Sets a user's permissions in a virtual host")
                        .json(PermissionJson.FIELDS)
                        .with(HttpRoute.Trait.MISSING_VHOST)
                        .to(this::grant),
                delete(ONE, ADMINISTRATOR, "Takes a user's permissions in a virtual host away")
                        .with(HttpRoute.Trait.IDEMPOTENT)
                        .to(this::revoke));
    }

    private CompletableFuture<Reply> listed(ApiCall call, Predicate<Permission> which) {
        return engine.ask(admin -> admin.accounts().permissions())
                .thenApply(all ->
                        all.stream().filter(which).sorted(BY_HOST_AND_USER).toList())
                .thenApply(found -> ListQuery.answer(call.query(), PermissionJson.SHAPE, found));
    }

    private CompletableFuture<Reply> ofUser(ApiCall call) {
        String name = call.path("user");
        return engine.ask(admin -> orNotFound(admin.accounts().findUser(name), "user", name))
                .thenCompose(
                        user -> listed(call, permission -> permission.user().equals(name)));
    }

    private CompletableFuture<Reply> show(ApiCall call) {
        String user = call.path("user");
        return engine.ask(admin -> orNotFound(admin.accounts().findPermission(user, call.virtualHost()), KIND, user))
                .thenApply(permission -> ListQuery.answerOne(call.query(), PermissionJson.SHAPE, permission));
    }

    private CompletableFuture<Reply> grant(ApiCall call) {
        Permission permission = PermissionJson.read(call.path("user"), call.virtualHost(), call.json());
        call.audit("configure %s, write %s, read %s"
                .formatted(permission.configure(), permission.write(), permission.read()));
        return engine.ask(admin -> {
            // A 400, as in RabbitMQ.
            if (!admin.hosts().exists(permission.host()) || admin.accounts().findUser(permission.user()) == null) {
                throw Refusal.preconditionFailed("vhost_or_user_not_found");
            }
            return Precondition.of(call, "a permission in that vhost for user", permission.user())
                    .save(
                            admin.accounts().findPermission(permission.user(), permission.host()) != null,
                            () -> admin.accounts().grant(permission));
        });
    }

    private CompletableFuture<Reply> revoke(ApiCall call) {
        String user = call.path("user");
        return engine.ask(admin -> admin.accounts().revoke(user, call.virtualHost()))
                .thenApply(existed -> deleted(existed, KIND, user));
    }
}

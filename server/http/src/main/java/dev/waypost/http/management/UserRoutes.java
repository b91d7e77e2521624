package dev.waypost.http.management;

import static dev.waypost.http.management.ManagementApi.delete;
import static dev.waypost.http.management.ManagementApi.deleted;
import static dev.waypost.http.management.ManagementApi.list;
import static dev.waypost.http.management.ManagementApi.orNotFound;
import static dev.waypost.http.management.ManagementApi.post;
import static dev.waypost.http.management.ManagementApi.put;
import static dev.waypost.http.management.ManagementApi.single;
import static dev.waypost.http.route.AccessLevel.ADMINISTRATOR;

import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.listing.ListQuery;
import dev.waypost.http.resource.UserDefinition;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Precondition;
import dev.waypost.http.route.Reply;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Lists, saves and deletes users. */
record UserRoutes(EngineAccess engine) {
    private static final ApiField<List<String>> USERS =
            ApiField.shortText("users", "Their names").list(1000).required();

    List<HttpRoute> routes() {
        return List.of(
                list("/api/users", ADMINISTRATOR, "Users").to(call -> listed(call, user -> true)),
                list("/api/users/without-permissions", ADMINISTRATOR, "Users who have no permissions")
                        .to(this::withoutPermissions),
                single("/api/users/{name}", ADMINISTRATOR, "A user").to(call -> {
                    String name = call.path("name");
                    return engine.ask(admin -> orNotFound(admin.accounts().findUser(name), "user", name))
                            .thenApply(user -> ListQuery.answerOne(call.query(), UserDefinition.SHAPE, user));
                }),
                put("/api/users/{name}", ADMINISTRATOR, "Creates or changes a user")
                        .json(UserDefinition.FIELDS)
                        .to(this::save),
                delete("/api/users/{name}", ADMINISTRATOR, "Deletes a user, and closes the user's connections")
                        .with(HttpRoute.Trait.IDEMPOTENT)
                        .to(call -> {
                            String name = call.path("name");
                            return engine.ask(admin -> admin.accounts().deleteUser(name))
                                    .thenApply(existed -> deleted(existed, "user", name));
                        }),
                post("/api/users/bulk-delete", ADMINISTRATOR, "Deletes those of the users that exist")
                        .json(USERS)
                        .with(HttpRoute.Trait.IDEMPOTENT)
                        .to(this::deleteAll));
    }

    private CompletableFuture<Reply> withoutPermissions(ApiCall call) {
        return engine.ask(admin -> admin.accounts().permissions())
                .thenApply(all -> all.stream().map(Permission::user).collect(Collectors.toSet()))
                .thenCompose(permitted -> listed(call, user -> !permitted.contains(user.name())));
    }

    private CompletableFuture<Reply> save(ApiCall call) {
        UserDefinition form = UserDefinition.read(call.path("name"), call.json());
        call.audit(form.toString());
        Precondition precondition = Precondition.of(call, "user", form.name());
        return engine.runBlocking(form::hashed)
                .thenCompose(hashed -> engine.ask(admin -> precondition.save(
                        admin.accounts().findUser(form.name()) != null, () -> hashed.save(admin.accounts()))));
    }

    private CompletableFuture<Reply> deleteAll(ApiCall call) {
        Set<String> names = new TreeSet<>(call.json().get(USERS));
        call.audit(names.toString());
        return engine.ask(admin -> {
            if (admin.accounts().users().stream()
                    .noneMatch(user -> user.isAdministrator() && !names.contains(user.name()))) {
                throw Refusal.preconditionFailed("'users' names the last administrator");
            }
            names.forEach(admin.accounts()::deleteUser);
            return Reply.NO_CONTENT;
        });
    }

    private CompletableFuture<Reply> listed(ApiCall call, Predicate<User> which) {
        return engine.ask(admin -> admin.accounts().users())
                .thenApply(all -> all.stream()
                        .filter(which)
                        .sorted(Comparator.comparing(User::name))
                        .toList())
                .thenApply(users -> ListQuery.answer(call.query(), UserDefinition.SHAPE, users));
    }
}

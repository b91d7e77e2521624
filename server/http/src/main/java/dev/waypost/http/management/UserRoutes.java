package dev.waypost.http.management;

import static dev.waypost.http.management.Management.delete;
import static dev.waypost.http.management.Management.deleted;
import static dev.waypost.http.management.Management.found;
import static dev.waypost.http.management.Management.list;
import static dev.waypost.http.management.Management.one;
import static dev.waypost.http.management.Management.post;
import static dev.waypost.http.management.Management.put;
import static dev.waypost.http.route.Access.ADMINISTRATOR;

import dev.waypost.engine.access.Permission;
import dev.waypost.engine.access.User;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.form.UserForm;
import dev.waypost.http.json.Field;
import dev.waypost.http.listing.Listing;
import dev.waypost.http.route.Call;
import dev.waypost.http.route.Precondition;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Lists, saves and deletes users. */
final class UserRoutes {
    private static final Field<List<String>> USERS =
            Field.shortText("users", "Their names").list(1000).required();

    private final Desk desk;

    UserRoutes(Desk desk) {
        this.desk = desk;
    }

    List<Route> routes() {
        return List.of(
                list("/api/users", ADMINISTRATOR, "Users")
                        .to(call ->
                                desk.ask(office -> office.accounts().users()).thenApply(users -> listed(call, users))),
                list("/api/users/without-permissions", ADMINISTRATOR, "Users who have no permissions")
                        .to(this::withoutPermissions),
                one("/api/users/{name}", ADMINISTRATOR, "A user").to(call -> {
                    String name = call.path("name");
                    return desk.ask(office -> found(office.accounts().findUser(name), "user", name))
                            .thenApply(user -> Listing.one(call.query(), UserForm.SHAPE, user));
                }),
                put("/api/users/{name}", ADMINISTRATOR, "Creates or changes a user")
                        .json(UserForm.FIELDS)
                        .to(this::save),
                delete("/api/users/{name}", ADMINISTRATOR, "Deletes a user, and closes the user's connections")
                        .to(call -> {
                            String name = call.path("name");
                            return desk.ask(office -> office.accounts().deleteUser(name))
                                    .thenApply(existed -> deleted(existed, "user", name));
                        }),
                post("/api/users/bulk-delete", ADMINISTRATOR, "Deletes those of the users that exist")
                        .json(USERS)
                        .to(this::deleteAll));
    }

    private CompletableFuture<Reply> withoutPermissions(Call call) {
        return desk.ask(office -> office.accounts().users())
                .thenCombine(desk.ask(office -> office.accounts().permissions()), (users, permissions) -> {
                    Set<String> permitted =
                            permissions.stream().map(Permission::user).collect(Collectors.toSet());
                    return listed(
                            call,
                            users.stream()
                                    .filter(user -> !permitted.contains(user.name()))
                                    .toList());
                });
    }

    private CompletableFuture<Reply> save(Call call) {
        UserForm form = UserForm.read(call.path("name"), call.json());
        call.audit(form.toString());
        Precondition precondition = Precondition.of(call, "user", form.name());
        return desk.slowly(form::hashed)
                .thenCompose(hashed -> desk.ask(office -> precondition.save(
                        office.accounts().findUser(form.name()) != null, () -> hashed.saveIn(office.accounts()))));
    }

    private CompletableFuture<Reply> deleteAll(Call call) {
        Set<String> names = new TreeSet<>(call.json().get(USERS));
        call.audit(names.toString());
        return desk.ask(office -> {
            if (office.accounts().users().stream()
                    .noneMatch(user -> user.isAdministrator() && !names.contains(user.name()))) {
                throw Refusal.preconditionFailed("'users' names the last administrator");
            }
            names.forEach(office.accounts()::deleteUser);
            return Reply.NO_CONTENT;
        });
    }

    private static Reply listed(Call call, List<User> users) {
        return Listing.of(
                call.query(),
                UserForm.SHAPE,
                users.stream().sorted(Comparator.comparing(User::name)).toList());
    }
}

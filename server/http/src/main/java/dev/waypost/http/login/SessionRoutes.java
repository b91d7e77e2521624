package dev.waypost.http.login;

import static dev.waypost.http.route.Access.ANYONE;
import static dev.waypost.http.route.Access.MANAGEMENT;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.engine.access.User;
import dev.waypost.engine.field.Printable;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.form.PermissionForm;
import dev.waypost.http.json.Field;
import dev.waypost.http.json.Json;
import dev.waypost.http.route.Call;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The console's login and logout, and {@code /api/whoami}. */
final class SessionRoutes {
    private static final Logger AUDIT = LoggerFactory.getLogger("dev.waypost.audit");
    private static final Field<String> USERNAME =
            Field.shortText("username", "The user's name").required();
    private static final Field<String> PASSWORD =
            Field.text("password", 1024, "The user's password").required();

    private final Desk desk;
    private final Doorman doorman;
    private final SessionCookie cookie;

    SessionRoutes(Desk desk, Doorman doorman, SessionCookie cookie) {
        this.desk = desk;
        this.doorman = doorman;
        this.cookie = cookie;
    }

    List<Route> routes() {
        return List.of(
                Route.post("/api/session", ANYONE, "Logs in to the console")
                        .json(USERNAME, PASSWORD)
                        .maxBody(8192)
                        .to(this::open),
                Route.delete("/api/session", ANYONE, "Logs out of the console").to(this::close),
                Route.get("/api/whoami", MANAGEMENT, "The caller's name, tags and permissions")
                        .with(Route.Trait.LENIENT)
                        .to(call -> describe(call.caller().name(), call.caller().tags())));
    }

    private CompletableFuture<Reply> open(Call call) {
        return doorman.logIn(call, call.json().get(USERNAME), call.json().get(PASSWORD))
                .thenCompose(user -> {
                    Doorman.requireTag(MANAGEMENT, user);
                    SessionToken token = SessionToken.random();
                    return replaceSession(call, token, user)
                            .thenCompose(opened -> {
                                if (!opened) {
                                    throw Doorman.notLoggedIn("the user has just been changed or deleted");
                                }
                                AUDIT.info(
                                        "User {} from {} logged in to the console",
                                        Printable.quote(user.name()),
                                        call.remoteAddress().getHostString());
                                return describe(user.name(), user.tags());
                            })
                            .thenApply(reply -> cookie.set(call, token, reply));
                });
    }

    /** False if the password has changed while it was being checked. */
    private CompletableFuture<Boolean> replaceSession(Call call, SessionToken token, User checked) {
        String formerId = cookie.token(call).sessionId();
        String id = token.sessionId();
        long nowMillis = System.currentTimeMillis();
        return desk.ask(office -> {
            User user = office.accounts().findUser(checked.name());
            if (user == null || !user.hasPasswordOf(checked)) {
                return false;
            }
            office.accounts().sessions().close(formerId);
            office.accounts().sessions().open(id, user.name(), nowMillis);
            return true;
        });
    }

    private CompletableFuture<Reply> close(Call call) {
        String id = cookie.token(call).sessionId();
        return doorman.withSessions(sessions -> sessions.close(id))
                .thenApply(closed -> cookie.set(call, SessionToken.NONE, Reply.NO_CONTENT));
    }

    private CompletableFuture<Reply> describe(String name, List<String> tags) {
        return desk.ask(office -> office.accounts().permissions()).thenApply(permissions -> {
            ObjectNode json = Json.object().put("name", name).put("is_internal_user", true);
            json.set("tags", Json.texts(tags));
            json.set(
                    "permissions",
                    Json.array(
                            permissions.stream()
                                    .filter(each -> each.user().equals(name))
                                    .toList(),
                            PermissionForm.SHAPE::render));
            return Reply.json(json);
        });
    }
}

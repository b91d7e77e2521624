package dev.waypost.http.login;

import static dev.waypost.http.route.AccessLevel.ANYONE;
import static dev.waypost.http.route.AccessLevel.MANAGEMENT;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.message.LogText;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.Json;
import dev.waypost.http.resource.PermissionJson;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The console's login and logout, and {@code /api/whoami}. */
record SessionRoutes(EngineAccess engine, Authenticator authenticator, SessionCookie cookie) {
    private static final Logger AUDIT = LoggerFactory.getLogger("dev.waypost.audit");
    private static final ApiField<String> USERNAME =
            ApiField.shortText("username", "The user's name").required();
    private static final ApiField<String> PASSWORD =
            ApiField.text("password", 1024, "The user's password").required();

    List<HttpRoute> routes() {
        return List.of(
                HttpRoute.post("/api/session", ANYONE, "Logs in to the console")
                        .json(USERNAME, PASSWORD)
                        .maxBody(8192)
                        .with(HttpRoute.Trait.IDEMPOTENT)
                        .to(this::open),
                HttpRoute.delete("/api/session", ANYONE, "Logs out of the console")
                        .with(HttpRoute.Trait.IDEMPOTENT)
                        .to(this::close),
                HttpRoute.get("/api/whoami", MANAGEMENT, "The caller's name, tags and permissions")
                        .with(HttpRoute.Trait.LENIENT)
                        .to(call -> describe(call.caller().name(), call.caller().tags())));
    }

    private CompletableFuture<Reply> open(ApiCall call) {
        return authenticator
                .logIn(call, call.json().get(USERNAME), call.json().get(PASSWORD))
                .thenCompose(user -> {
                    Authenticator.requireTag(MANAGEMENT, user);
                    SessionToken token = SessionToken.random();
                    return replaceSession(call, token, user)
                            .thenCompose(opened -> {
                                if (!opened) {
                                    throw Authenticator.notLoggedIn("the user has just been changed or deleted");
                                }
                                AUDIT.info(
                                        "User {} from {} logged in to the console",
                                        LogText.quote(user.name()),
                                        call.remoteAddress().getHostString());
                                return describe(user.name(), user.tags());
                            })
                            .thenApply(reply -> cookie.set(call, token, reply));
                });
    }

    /** False if the password has changed while it was being checked. */
    private CompletableFuture<Boolean> replaceSession(ApiCall call, SessionToken token, User checked) {
        String formerId = cookie.token(call).sessionId();
        String id = token.sessionId();
        long nowMillis = System.currentTimeMillis();
        return engine.ask(admin -> {
            User user = admin.accounts().findUser(checked.name());
            if (user == null || !user.hasPasswordOf(checked)) {
                return false;
            }
            admin.accounts().sessions().close(formerId);
            admin.accounts().sessions().open(id, user.name(), nowMillis);
            return true;
        });
    }

    private CompletableFuture<Reply> close(ApiCall call) {
        String id = cookie.token(call).sessionId();
        return authenticator
                .withSessions(sessions -> sessions.close(id))
                .thenApply(closed -> cookie.set(call, SessionToken.NONE, Reply.NO_CONTENT));
    }

    private CompletableFuture<Reply> describe(String name, List<String> tags) {
        return engine.ask(admin -> admin.accounts().permissions()).thenApply(permissions -> {
            ObjectNode json = Json.object().put("name", name).put("is_internal_user", true);
            json.set("tags", Json.texts(tags));
            ArrayNode own = json.putArray("permissions");
            permissions.stream()
                    .filter(each -> each.user().equals(name))
                    .map(PermissionJson.SHAPE::render)
                    .forEach(own::add);
            return Reply.json(json);
        });
    }
}

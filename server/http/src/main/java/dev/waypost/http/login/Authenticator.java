package dev.waypost.http.login;

import static dev.waypost.http.route.AccessLevel.ADMINISTRATOR;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.access.LoginVerifier;
import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.admin.ConsoleSessionAdmin;
import dev.waypost.engine.api.message.LogText;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.route.AccessLevel;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.Caller;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.server.Authorizer;
import dev.waypost.http.server.CrossSiteCheck;
import java.net.InetAddress;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Authenticates a request by Basic credentials or a console session, then checks the user's tags and virtual host. */
public final class Authenticator implements Authorizer {
    private static final Logger LOG = LoggerFactory.getLogger(Authenticator.class);
    private static final String BASIC = "Basic ";
    private static final Pattern LOOPBACK_HOST =
            Pattern.compile("(?i)(localhost|127(\\.\\d+){3}|0\\.0\\.0\\.0|\\[[0:]+1?])(:\\d+)?");

    private final EngineAccess engine;
    private final LoginVerifier verifier;
    private final SessionCookie cookie;

    /** What one query of the engine returns, to authorize one request. */
    private record UserLookup(@Nullable User user, List<Permission> permissions, List<String> hosts) {}

    public Authenticator(EngineAccess engine, LoginVerifier verifier, boolean overTls) {
        this.engine = engine;
        this.verifier = verifier;
        cookie = new SessionCookie(overTls);
    }

    public List<HttpRoute> routes() {
        return new SessionRoutes(engine, this, cookie).routes();
    }

    @Override
    public CompletableFuture<Caller> authorize(HttpRoute route, ApiCall call) {
        // The console is authenticated by its session alone, or Basic credentials cached by the browser would outlast a
        // logout.
        CompletableFuture<UserLookup> known =
                call.headers().containsKey(CrossSiteCheck.CONSOLE_HEADER) ? bySession(call) : byBasic(call);
        return known.thenApply(lookup -> {
            User user = requireNonNull(lookup.user());
            Caller caller = new Caller(
                    user.name(),
                    user.tags(),
                    lookup.permissions().stream()
                            .filter(permission -> permission.user().equals(user.name()))
                            .map(Permission::host)
                            .collect(Collectors.toUnmodifiableSet()));
            requireTag(route.access(), user);
            if (route.pathParameters().contains("vhost") && !route.is(HttpRoute.Trait.MISSING_VHOST)) {
                requireHost(route, caller, call.virtualHost(), lookup.hosts());
            }
            return caller;
        });
    }

    /** Runs work that may replace the caller's password, which ends all of the user's sessions but this call's. */
    public <T> CompletableFuture<T> keepingSession(ApiCall call, Supplier<CompletableFuture<T>> work) {
        if (!call.headers().containsKey(CrossSiteCheck.CONSOLE_HEADER)) {
            return work.get();
        }
        String id = cookie.token(call).sessionId();
        CompletableFuture<T> outcome =
                withSessions(sessions -> sessions.keepOnPasswordChange(id)).thenCompose(spared -> work.get());
        return outcome.handle((result, failure) -> id)
                .thenCompose(ended -> withSessions(sessions -> sessions.stopKeepingOnPasswordChange(id)))
                .thenCompose(stopped -> outcome);
    }

    CompletableFuture<Boolean> withSessions(Consumer<ConsoleSessionAdmin> change) {
        return engine.ask(admin -> {
            change.accept(admin.accounts().sessions());
            return true;
        });
    }

    CompletableFuture<User> logIn(ApiCall call, String name, String password) {
        return byPassword(call, name, password).thenApply(lookup -> requireNonNull(lookup.user()));
    }

    static void requireTag(AccessLevel access, User user) {
        if (!access.allows(user.tags())) {
            throw HttpError.refused(
                    "user '%s' needs the tag %s".formatted(user.name(), String.join(" or ", access.tags())));
        }
    }

    private static void requireHost(HttpRoute route, Caller caller, String host, List<String> hosts) {
        if (!hosts.contains(host)) {
            throw HttpError.notFound("no vhost '" + host + "'");
        }
        boolean anyHost = route.is(HttpRoute.Trait.ANY_VHOST)
                || route.access() == ADMINISTRATOR
                || (route.is(HttpRoute.Trait.ANY_VHOST_FOR_ADMINISTRATORS) && caller.is(ADMINISTRATOR));
        if (!anyHost) {
            caller.requireUse(host);
        }
    }

    private CompletableFuture<UserLookup> bySession(ApiCall call) {
        String id = cookie.token(call).sessionId();
        long nowMillis = System.currentTimeMillis();
        return engine.ask(admin -> lookUp(admin.accounts().sessions().userOf(id, nowMillis), admin))
                .thenApply(lookup -> {
                    if (lookup.user() == null) {
                        throw notLoggedIn("there is no session, or it has ended");
                    }
                    return lookup;
                });
    }

    private CompletableFuture<UserLookup> byBasic(ApiCall call) {
        String header = call.headers().getOrDefault("Authorization", "");
        if (!header.regionMatches(true, 0, BASIC, 0, BASIC.length())) {
            throw notLoggedIn("Basic credentials are needed");
        }
        byte[] decoded;
        try {
            decoded =
                    Base64.getDecoder().decode(header.substring(BASIC.length()).strip());
        } catch (IllegalArgumentException malformed) {
            throw notLoggedIn("the Basic credentials are not Base64");
        }
        String[] credentials = new String(decoded, UTF_8).split(":", 2);
        return byPassword(call, credentials[0], credentials.length == 2 ? credentials[1] : "");
    }

    private CompletableFuture<UserLookup> byPassword(ApiCall call, String name, String password) {
        InetAddress from = call.remoteAddress().getAddress();
        // With another Host header, the request came through a proxy or by DNS rebinding, and so is not local.
        boolean isLoopback = from.isLoopbackAddress()
                && LOOPBACK_HOST
                        .matcher(call.headers().getOrDefault("Host", "localhost"))
                        .matches();
        return engine.ask(admin -> lookUp(name, admin))
                .thenCompose(lookup -> verifier.check(name, lookup.user(), password, from.getHostAddress(), isLoopback)
                        .thenApply(result -> {
                            if (result != LoginVerifier.Result.ACCEPTED) {
                                throw refusal(result, name, from);
                            }
                            return lookup;
                        }));
    }

    private static HttpError refusal(LoginVerifier.Result result, String name, InetAddress from) {
        if (result == LoginVerifier.Result.THROTTLED) {
            return new HttpError(429, "too_many_requests", "too many failed logins: wait up to a minute");
        }
        LOG.warn("HTTP login from {} refused: {}", from.getHostAddress(), LogText.quote(result.describe(name)));
        boolean isRemote = result == LoginVerifier.Result.NOT_FROM_LOOPBACK;
        return notLoggedIn(isRemote ? result.describe(name) : "the user name or the password is wrong");
    }

    private static UserLookup lookUp(@Nullable String name, AdminApi admin) {
        return new UserLookup(
                name == null ? null : admin.accounts().findUser(name),
                admin.accounts().permissions(),
                admin.hosts().names());
    }

    static HttpError notLoggedIn(String reason) {
        return new HttpError(401, "not_authorized", reason);
    }
}

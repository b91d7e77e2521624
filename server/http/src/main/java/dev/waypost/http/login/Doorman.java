package dev.waypost.http.login;

import static dev.waypost.http.route.Access.ADMINISTRATOR;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waypost.engine.access.ConsoleSessions;
import dev.waypost.engine.access.Logins;
import dev.waypost.engine.access.Permission;
import dev.waypost.engine.access.User;
import dev.waypost.engine.admin.Office;
import dev.waypost.engine.field.Printable;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.route.Access;
import dev.waypost.http.route.Call;
import dev.waypost.http.route.Caller;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.Route;
import dev.waypost.http.server.CrossSite;
import dev.waypost.http.server.Gate;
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
public final class Doorman implements Gate {
    private static final Logger LOG = LoggerFactory.getLogger(Doorman.class);
    private static final String BASIC = "Basic ";
    private static final Pattern LOOPBACK_HOST =
            Pattern.compile("(?i)(localhost|127(\\.\\d+){3}|0\\.0\\.0\\.0|\\[[0:]+1?])(:\\d+)?");

    private final Desk desk;
    private final SessionCookie cookie;

    /** What one query of the engine returns, to authorize one request. */
    private record Standing(@Nullable User user, List<Permission> permissions, List<String> hosts) {}

    public Doorman(Desk desk, boolean overTls) {
        this.desk = desk;
        cookie = new SessionCookie(overTls);
    }

    public List<Route> routes() {
        return new SessionRoutes(desk, this, cookie).routes();
    }

    @Override
    public CompletableFuture<Caller> admit(Route route, Call call) {
        // The console is authenticated by its session alone, or Basic credentials cached by the browser would outlast a
        // logout.
        CompletableFuture<Standing> known =
                call.headers().containsKey(CrossSite.CONSOLE_HEADER) ? bySession(call) : byBasic(call);
        return known.thenApply(standing -> {
            User user = requireNonNull(standing.user());
            Caller caller = new Caller(
                    user.name(),
                    user.tags(),
                    standing.permissions().stream()
                            .filter(permission -> permission.user().equals(user.name()))
                            .map(Permission::host)
                            .collect(Collectors.toUnmodifiableSet()));
            requireTag(route.access(), user);
            if (route.pathParameters().contains("vhost") && !route.is(Route.Trait.MISSING_VHOST)) {
                requireHost(route, caller, call.virtualHost(), standing.hosts());
            }
            return caller;
        });
    }

    /**
     * Runs work that may replace the caller's password hash. That ends all of the user's sessions except this call's.
     */
    public <T> CompletableFuture<T> keepingSession(Call call, Supplier<CompletableFuture<T>> work) {
        if (!call.headers().containsKey(CrossSite.CONSOLE_HEADER)) {
            return work.get();
        }
        String id = cookie.token(call).sessionId();
        CompletableFuture<T> outcome =
                withSessions(sessions -> sessions.spare(id)).thenCompose(spared -> work.get());
        return outcome.handle((result, failure) -> id)
                .thenCompose(ended -> withSessions(sessions -> sessions.stopSparing(id)))
                .thenCompose(stopped -> outcome);
    }

    CompletableFuture<Boolean> withSessions(Consumer<ConsoleSessions> change) {
        return desk.ask(office -> {
            change.accept(office.accounts().sessions());
            return true;
        });
    }

    CompletableFuture<User> logIn(Call call, String name, String password) {
        return byPassword(call, name, password).thenApply(standing -> requireNonNull(standing.user()));
    }

    static void requireTag(Access access, User user) {
        if (!access.admits(user.tags())) {
            throw HttpError.refused(
                    "user '%s' needs the tag %s".formatted(user.name(), String.join(" or ", access.tags())));
        }
    }

    private static void requireHost(Route route, Caller caller, String host, List<String> hosts) {
        if (!hosts.contains(host)) {
            throw HttpError.notFound("no vhost '" + host + "'");
        }
        boolean anyHost = route.is(Route.Trait.ANY_VHOST)
                || route.access() == ADMINISTRATOR
                || (route.is(Route.Trait.ANY_VHOST_FOR_ADMINISTRATORS) && caller.is(ADMINISTRATOR));
        if (!anyHost) {
            caller.requireUse(host);
        }
    }

    private CompletableFuture<Standing> bySession(Call call) {
        String id = cookie.token(call).sessionId();
        long nowMillis = System.currentTimeMillis();
        return desk.ask(office -> standingOf(office.accounts().sessions().userOf(id, nowMillis), office))
                .thenApply(standing -> {
                    if (standing.user() == null) {
                        throw notLoggedIn("there is no session, or it has ended");
                    }
                    return standing;
                });
    }

    private CompletableFuture<Standing> byBasic(Call call) {
        String header = call.headers().getOrDefault("Authorization", "");
        if (!header.regionMatches(true, 0, BASIC, 0, BASIC.length())) {
            throw notLoggedIn("Basic credentials are needed");
        }
        String[] credentials;
        try {
            credentials = new String(
                            Base64.getDecoder()
                                    .decode(header.substring(BASIC.length()).strip()),
                            UTF_8)
                    .split(":", 2);
        } catch (IllegalArgumentException malformed) {
            throw notLoggedIn("the Basic credentials are not Base64");
        }
        return byPassword(call, credentials[0], credentials.length == 2 ? credentials[1] : "");
    }

    private CompletableFuture<Standing> byPassword(Call call, String name, String password) {
        InetAddress from = call.remoteAddress().getAddress();
        // With another Host header, the request came through a proxy or by DNS rebinding, and so is not local.
        boolean isLoopback = from.isLoopbackAddress()
                && LOOPBACK_HOST
                        .matcher(call.headers().getOrDefault("Host", "localhost"))
                        .matches();
        return desk.ask(office -> standingOf(name, office))
                .thenCompose(standing -> desk.backstage()
                        .logins()
                        .check(name, standing.user(), password, from.getHostAddress(), isLoopback)
                        .thenApply(result -> {
                            if (result == Logins.Result.ACCEPTED) {
                                return standing;
                            }
                            if (result == Logins.Result.THROTTLED) {
                                throw new HttpError(
                                        429, "too_many_requests", "too many failed logins: wait up to a minute");
                            }
                            LOG.warn(
                                    "HTTP login from {} refused: {}",
                                    from.getHostAddress(),
                                    Printable.quote(result.describe(name)));
                            throw notLoggedIn(
                                    result == Logins.Result.NOT_FROM_LOOPBACK
                                            ? result.describe(name)
                                            : "the user name or the password is wrong");
                        }));
    }

    private static Standing standingOf(@Nullable String name, Office office) {
        return new Standing(
                name == null ? null : office.accounts().findUser(name),
                office.accounts().permissions(),
                office.hosts().names());
    }

    static HttpError notLoggedIn(String reason) {
        return new HttpError(401, "not_authorized", reason);
    }
}

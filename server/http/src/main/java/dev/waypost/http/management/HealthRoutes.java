package dev.waypost.http.management;

import static dev.waypost.http.route.Access.ANYONE;
import static dev.waypost.http.route.Access.MANAGEMENT;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waypost.broker.cluster.ClusterView;
import dev.waypost.broker.tls.Tls;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.json.Field;
import dev.waypost.http.json.Input;
import dev.waypost.http.json.Json;
import dev.waypost.http.route.Call;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.X509KeyManager;

/** Health checks: two for orchestrators, and RabbitMQ's. Each answers 200 or 503. */
final class HealthRoutes {
    private static final String CHECKS = "/api/health/checks/";
    private static final int PATIENCE_SECONDS = 5;
    private static final Field<Integer> WITHIN = Field.integer("within", 0, 10_000, "");
    private static final Field<ChronoUnit> UNIT = Field.choice("unit", List.of("days", "weeks", "months", "years"), "")
            .map((word, place) -> ChronoUnit.valueOf(word.toUpperCase(Locale.ROOT)));
    private static final Map<String, String> PROTOCOL_ALIASES =
            Map.of("amqp091", "amqp", "amqp0-9-1", "amqp", "amqps", "amqp/ssl", "amqp+tls", "amqp/ssl");

    private final Desk desk;
    private final Supplier<List<Listener>> listeners;

    HealthRoutes(Desk desk, Supplier<List<Listener>> listeners) {
        this.desk = desk;
        this.listeners = listeners;
    }

    List<Route> routes() {
        return List.of(
                probe("/health/live", "The broker has not stopped")
                        .to(call -> completedFuture(verdict(desk.backstage().isRunning(), "the broker has stopped"))),
                probe("/health/ready", "The engine and its disk answer within " + PATIENCE_SECONDS + " s")
                        .to(this::ready),
                check("alarms", "Publishers are not blocked, and the caller sees no alarm")
                        .to(this::alarms),
                check("local-alarms", "Publishers are not blocked on this node").to(this::diskAlarm),
                check("is-in-service", "As /health/ready").to(this::ready),
                check("ready-to-serve-clients", "As /health/ready").to(this::ready),
                check("virtual-hosts", "As /health/ready").to(this::ready),
                check("node-is-quorum-critical", "A cluster would keep its majority if any one node stopped")
                        .to(this::canSpareANode),
                check("below-node-connection-limit", "There are fewer than max-connections")
                        .to(this::hasRoom),
                check(
                                "certificate-expiration/{within}/{unit}",
                                "The certificate lasts so many more days, weeks, months or years")
                        .to(this::certificateLasts),
                Route.get("/api/healthchecks/node", MANAGEMENT, "As /health/ready")
                        .to(this::ready),
                check("port-listener/{port}", "The broker listens on this port")
                        .to(call -> listens(listener -> call.path("port")
                                .equals(String.valueOf(listener.address().getPort())))),
                check("protocol-listener/{protocols}", "The broker listens for these protocols, separated by commas")
                        .to(this::speaks),
                Route.get(
                                "/api/aliveness-test/{vhost}",
                                MANAGEMENT,
                                "As /health/ready, for a user of this virtual host")
                        .to(this::ready));
    }

    private static Route.Builder probe(String path, String summary) {
        return Route.get(path, ANYONE, summary).with(Route.Trait.LENIENT);
    }

    private static Route.Builder check(String name, String summary) {
        return Route.get(CHECKS + name, MANAGEMENT, summary).with(Route.Trait.LENIENT);
    }

    /** Low disk does not count, since consumers have to be let in to make room. */
    private CompletableFuture<Reply> ready(Call call) {
        return desk.ask(office -> true)
                .completeOnTimeout(false, PATIENCE_SECONDS, TimeUnit.SECONDS)
                .exceptionally(stopped -> false)
                .thenApply(answered -> verdict(answered, "the engine does not answer"));
    }

    /**
     * Checks the cluster and not the called node, since only the leader answers. A single node has no quorum to lose.
     */
    private CompletableFuture<Reply> canSpareANode(Call call) {
        ClusterView cluster = desk.backstage().membership().view();
        return cluster.voters() == 1 || cluster.spareNodes() > 0
                ? ready(call)
                : completedFuture(verdict(false, "the cluster would stop if one more node did"));
    }

    private CompletableFuture<Reply> alarms(Call call) {
        if (desk.backstage().hasDiskAlarm()) {
            return diskAlarm(call);
        }
        return desk.ask(office -> AlarmRoutes.visible(office, call.caller()))
                .thenApply(alarms -> verdict(
                        alarms.isEmpty(), alarms.isEmpty() ? "" : alarms.get(0).text()));
    }

    private CompletableFuture<Reply> diskAlarm(Call call) {
        return completedFuture(
                verdict(!desk.backstage().hasDiskAlarm(), "publishers are blocked: free disk is below min-free-disk"));
    }

    private CompletableFuture<Reply> hasRoom(Call call) {
        int limit = desk.backstage().settings().maxConnections();
        return desk.connections()
                .thenApply(all ->
                        verdict(all.stream().filter(Clients::hasSocket).count() < limit, "max-connections is reached"));
    }

    private CompletableFuture<Reply> certificateLasts(Call call) {
        Input given = Input.of(Json.object().put("within", call.path("within")).put("unit", call.path("unit")), "");
        Instant until = OffsetDateTime.now(ZoneOffset.UTC)
                .plus(given.get(WITHIN), given.get(UNIT))
                .toInstant();
        Tls tls = desk.backstage().settings().http().tls();
        return completedFuture(verdict(
                tls == null
                        || certificatesOf(tls)
                                .allMatch(each -> each.getNotAfter().toInstant().isAfter(until)),
                "Certificates expiring"));
    }

    private CompletableFuture<Reply> speaks(Call call) {
        List<String> served = listeners.get().stream().map(Listener::protocol).toList();
        boolean all = Stream.of(call.path("protocols").toLowerCase(Locale.ROOT).split(",", -1))
                .allMatch(name -> served.contains(PROTOCOL_ALIASES.getOrDefault(name, name)));
        return completedFuture(verdict(all, "the protocols that are served are " + String.join(", ", served)));
    }

    private CompletableFuture<Reply> listens(Predicate<Listener> wanted) {
        return completedFuture(verdict(listeners.get().stream().anyMatch(wanted), "No active listener"));
    }

    private static Stream<X509Certificate> certificatesOf(Tls tls) {
        X509KeyManager keys = (X509KeyManager) tls.identity().getKeyManagers()[0];
        return Stream.of("RSA", "RSASSA-PSS", "EC", "EdDSA")
                .flatMap(algorithm -> Stream.ofNullable(keys.chooseServerAlias(algorithm, null, null)))
                .flatMap(alias -> Stream.of(keys.getCertificateChain(alias)));
    }

    private static Reply verdict(boolean healthy, String otherwise) {
        return healthy
                ? Reply.json(Json.object().put("status", "ok"))
                : Reply.json(503, Json.object().put("status", "failed").put("reason", otherwise));
    }
}

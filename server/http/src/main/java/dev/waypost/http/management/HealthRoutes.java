package dev.waypost.http.management;

import static dev.waypost.http.route.AccessLevel.ANYONE;
import static dev.waypost.http.route.AccessLevel.MANAGEMENT;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waypost.broker.cluster.ClusterView;
import dev.waypost.broker.tls.TlsSettings;
import dev.waypost.engine.api.view.Alarm;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.Json;
import dev.waypost.http.json.JsonInput;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Health checks: two for orchestrators, and RabbitMQ's. Each answers 200 or 503. */
record HealthRoutes(EngineAccess engine, Supplier<List<ListenerInfo>> listeners) {
    private static final String CHECKS = "/api/health/checks/";
    private static final int TIMEOUT_SECONDS = 5;
    private static final ApiField<Integer> WITHIN = ApiField.integer("within", 0, 10_000, "");
    private static final ApiField<ChronoUnit> UNIT = ApiField.choice(
                    "unit", List.of("days", "weeks", "months", "years"), "")
            .map((word, place) -> ChronoUnit.valueOf(word.toUpperCase(Locale.ROOT)));
    private static final Map<String, String> PROTOCOL_ALIASES =
            Map.of("amqp091", "amqp", "amqp0-9-1", "amqp", "amqps", "amqp/ssl", "amqp+tls", "amqp/ssl");

    List<HttpRoute> routes() {
        return List.of(
                probe("/health/live", "This node has not stopped")
                        .with(HttpRoute.Trait.ON_NODE)
                        .to(call -> completedFuture(status(true, ""))),
                probe("/health/ready", "The engine and its disk answer within " + TIMEOUT_SECONDS + " s")
                        .to(this::ready),
                check("alarms", "Publishers are not blocked, and the caller sees no alarm")
                        .to(this::alarms),
                check("local-alarms", "Publishers are not blocked on this node").to(this::blocked),
                check("is-in-service", "As /health/ready").to(this::ready),
                check("ready-to-serve-clients", "As /health/ready").to(this::ready),
                check("virtual-hosts", "As /health/ready").to(this::ready),
                check("node-is-quorum-critical", "A cluster would keep its majority if any one node stopped")
                        .to(this::quorumCritical),
                check("below-node-connection-limit", "There are fewer than max-connections")
                        .to(this::connectionLimit),
                check(
                                "certificate-expiration/{within}/{unit}",
                                "The certificate lasts so many more days, weeks, months or years")
                        .with(HttpRoute.Trait.ON_NODE)
                        .to(this::certificateExpiry),
                HttpRoute.get("/api/healthchecks/node", MANAGEMENT, "As /health/ready")
                        .with(HttpRoute.Trait.PROBE)
                        .to(this::ready),
                check("port-listener/{port}", "This node listens on this port")
                        .with(HttpRoute.Trait.ON_NODE)
                        .to(this::portListener),
                check("protocol-listener/{protocols}", "This node listens for these protocols, separated by commas")
                        .with(HttpRoute.Trait.ON_NODE)
                        .to(this::protocolListener),
                HttpRoute.get(
                                "/api/aliveness-test/{vhost}",
                                MANAGEMENT,
                                "As /health/ready, for a user of this virtual host")
                        .to(this::ready));
    }

    private static HttpRoute.Builder probe(String path, String summary) {
        return HttpRoute.get(path, ANYONE, summary).with(HttpRoute.Trait.LENIENT, HttpRoute.Trait.PROBE);
    }

    private static HttpRoute.Builder check(String name, String summary) {
        return HttpRoute.get(CHECKS + name, MANAGEMENT, summary).with(HttpRoute.Trait.LENIENT, HttpRoute.Trait.PROBE);
    }

    /** Low disk does not count, since consumers have to be let in to make room. */
    private CompletableFuture<Reply> ready(ApiCall call) {
        return engine.askEach(admin -> true)
                .thenApply(all -> true)
                .completeOnTimeout(false, TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .thenApply(answered -> status(answered, "the engine does not answer"));
    }

    /** Checks the whole cluster, since only the leader answers. A single node has no quorum to lose. */
    private CompletableFuture<Reply> quorumCritical(ApiCall call) {
        ClusterView cluster = engine.context().membership().view();
        return cluster.voters() == 1 || cluster.spareNodes() > 0
                ? ready(call)
                : completedFuture(status(false, "the cluster would stop if one more node did"));
    }

    private CompletableFuture<Reply> alarms(ApiCall call) {
        if (engine.context().resourceAlarms().blockedReason() != null) {
            return blocked(call);
        }
        return AlarmRoutes.visible(engine, call.caller())
                .thenApply(alarms -> status(
                        alarms.isEmpty(), alarms.isEmpty() ? "" : alarms.get(0).text()));
    }

    private CompletableFuture<Reply> blocked(ApiCall call) {
        List<Alarm> alarms = engine.context().resourceAlarms().all();
        return completedFuture(
                status(alarms.isEmpty(), alarms.stream().map(Alarm::text).collect(Collectors.joining(" "))));
    }

    private CompletableFuture<Reply> connectionLimit(ApiCall call) {
        int limit = engine.settings().maxConnections();
        return engine.connections()
                .thenApply(all -> status(
                        all.stream().filter(ClientJson::hasSocket).count() < limit, "max-connections is reached"));
    }

    private CompletableFuture<Reply> certificateExpiry(ApiCall call) {
        JsonInput given =
                JsonInput.of(Json.object().put("within", call.path("within")).put("unit", call.path("unit")), "");
        Instant until = OffsetDateTime.now(ZoneOffset.UTC)
                .plus(given.get(WITHIN), given.get(UNIT))
                .toInstant();
        TlsSettings tls = engine.settings().http().tls();
        return completedFuture(status(
                tls == null
                        || tls.certificates()
                                .allMatch(each -> each.getNotAfter().toInstant().isAfter(until)),
                "Certificates expiring"));
    }

    private CompletableFuture<Reply> protocolListener(ApiCall call) {
        List<String> served =
                listeners.get().stream().map(ListenerInfo::protocol).toList();
        boolean all = Stream.of(call.path("protocols").toLowerCase(Locale.ROOT).split(",", -1))
                .allMatch(name -> served.contains(PROTOCOL_ALIASES.getOrDefault(name, name)));
        return completedFuture(status(all, "the protocols that are served are " + String.join(", ", served)));
    }

    private CompletableFuture<Reply> portListener(ApiCall call) {
        Stream<String> ports = listeners.get().stream()
                .map(each -> String.valueOf(each.address().getPort()));
        return completedFuture(status(ports.anyMatch(call.path("port")::equals), "No active listener"));
    }

    private static Reply status(boolean healthy, String otherwise) {
        return healthy
                ? Reply.json(Json.object().put("status", "ok"))
                : Reply.json(503, Json.object().put("status", "failed").put("reason", otherwise));
    }
}

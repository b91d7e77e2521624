package dev.waypost.http.management;

import dev.waypost.broker.BrokerContext;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.bridge.NodeMessaging;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.listing.ListQuery;
import dev.waypost.http.rates.RateSnapshot;
import dev.waypost.http.route.AccessLevel;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import dev.waypost.store.backup.BackupWriter;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects the routes of RabbitMQ's management API, and has the builders and errors that they share. */
public final class ManagementApi {
    /** What RabbitMQ's tools show as the cluster's name. */
    public static final String CLUSTER = "waypost";

    static final ApiField<Long> IF_AT_MOST = ApiField.number(
                    "if-at-most", 0, Long.MAX_VALUE, "Only if no more messages than this would be dropped")
            .orElse(Long.MAX_VALUE);

    private ManagementApi() {}

    public static List<HttpRoute> routes(
            NodeMessaging node, Supplier<RateSnapshot> rates, Supplier<List<ListenerInfo>> listeners) {
        EngineAccess engine = node.engine();
        return Stream.of(
                        new OverviewRoutes(engine, rates, listeners).routes(),
                        new ClusterRoutes(engine, rates).routes(),
                        new MoveRoutes(engine, rates).routes(),
                        new HealthRoutes(engine, listeners).routes(),
                        new AlarmRoutes(engine).routes(),
                        new VirtualHostRoutes(engine, rates).routes(),
                        new UserRoutes(engine).routes(),
                        new PermissionRoutes(engine).routes(),
                        new PolicyRoutes(engine).routes(),
                        new PolicyMatchRoutes(engine).routes(),
                        new ExchangeRoutes(engine, rates).routes(),
                        new QueueRoutes(engine, rates).routes(),
                        new BindingRoutes(engine).routes(),
                        new MessageRoutes(engine, node).routes(),
                        new ClientRoutes(engine).routes(),
                        new PreparedRoutes(engine).routes(),
                        List.of(backup(engine)))
                .flatMap(List::stream)
                .toList();
    }

    /** Streams a backup of the running broker. The server paces it, and cuts off a client that stops reading. */
    private static HttpRoute backup(EngineAccess engine) {
        String zip = "application/zip";
        return HttpRoute.get(
                        "/api/backup",
                        AccessLevel.ADMINISTRATOR,
                        "A backup, with everything that was confirmed before the call")
                .produces(zip)
                .with(HttpRoute.Trait.AUDITED)
                .to(call -> {
                    BrokerContext broker = engine.context();
                    return CompletableFuture.completedFuture(
                            Reply.stream(zip, out -> BackupWriter.write(broker::stores, out))
                                    .asDownload("waypost-backup.zip"));
                });
    }

    /** The node that all queues are on. */
    static String leader(EngineAccess engine) {
        return engine.context().membership().view().leader();
    }

    static HttpRoute.Builder list(String path, AccessLevel access, String summary) {
        return asInRabbitMq(HttpRoute.get(path, access, summary)).query(ListQuery.PARAMETERS);
    }

    static HttpRoute.Builder single(String path, AccessLevel access, String summary) {
        return asInRabbitMq(HttpRoute.get(path, access, summary)).query(ListQuery.COLUMNS);
    }

    static HttpRoute.Builder put(String path, AccessLevel access, String summary) {
        return asInRabbitMq(HttpRoute.put(path, access, summary));
    }

    static HttpRoute.Builder post(String path, AccessLevel access, String summary) {
        return asInRabbitMq(HttpRoute.post(path, access, summary));
    }

    /** Not lenient: a misspelt if-empty must not delete a full queue. */
    static HttpRoute.Builder delete(String path, AccessLevel access, String summary) {
        return HttpRoute.delete(path, access, summary).with(HttpRoute.Trait.ANY_VHOST_FOR_ADMINISTRATORS);
    }

    static <T> T orNotFound(@Nullable T thing, String kind, String name) {
        if (thing == null) {
            throw notFound(kind, name);
        }
        return thing;
    }

    static <T> T named(List<T> items, Function<T, String> nameOf, String kind, String name) {
        return items.stream()
                .filter(item -> nameOf.apply(item).equals(name))
                .findFirst()
                .orElseThrow(() -> notFound(kind, name));
    }

    static Reply deleted(boolean existed, String kind, String name) {
        if (!existed) {
            throw notFound(kind, name);
        }
        return Reply.NO_CONTENT;
    }

    /** A {@link Refusal} and not an HTTP error, so that it may be thrown on the engine's thread. */
    static Refusal notFound(String kind, String name) {
        return ReplyCode.NOT_FOUND.because("no %s '%s'".formatted(kind, name));
    }

    private static HttpRoute.Builder asInRabbitMq(HttpRoute.Builder route) {
        return route.with(HttpRoute.Trait.LENIENT, HttpRoute.Trait.ANY_VHOST_FOR_ADMINISTRATORS);
    }
}

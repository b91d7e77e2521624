package dev.waypost.http.management;

import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.json.Field;
import dev.waypost.http.listing.Listing;
import dev.waypost.http.rates.Rates;
import dev.waypost.http.route.Access;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects the routes of RabbitMQ's management API, and has the builders and errors that they share. */
public final class Management {
    /** What RabbitMQ's tools show as the cluster's name. */
    public static final String CLUSTER = "waypost";

    static final Field<Long> IF_AT_MOST = Field.number(
                    "if-at-most", 0, Long.MAX_VALUE, "Only if no more messages than this would be dropped")
            .orElse(Long.MAX_VALUE);

    private Management() {}

    public static List<Route> routes(Desk desk, Supplier<Rates> rates, Supplier<List<Listener>> listeners) {
        return Stream.of(
                        new OverviewRoutes(desk, rates, listeners).routes(),
                        new ClusterRoutes(desk.backstage().membership()).routes(),
                        new NodeRoutes(desk.backstage()).routes(),
                        new HealthRoutes(desk, listeners).routes(),
                        new AlarmRoutes(desk).routes(),
                        new HostRoutes(desk, rates).routes(),
                        new UserRoutes(desk).routes(),
                        new PermissionRoutes(desk).routes(),
                        new PolicyRoutes(desk).routes(),
                        new PolicyMatchRoutes(desk).routes(),
                        new ExchangeRoutes(desk, rates).routes(),
                        new QueueRoutes(desk, rates).routes(),
                        new BindingRoutes(desk).routes(),
                        new MessageRoutes(desk).routes(),
                        new ClientRoutes(desk).routes())
                .flatMap(List::stream)
                .toList();
    }

    /** The node that all queues and connections are on. */
    static String leader(Desk desk) {
        return desk.backstage().membership().view().leader();
    }

    static Route.Builder list(String path, Access access, String summary) {
        return asInRabbitMq(Route.get(path, access, summary)).query(Listing.PARAMETERS);
    }

    static Route.Builder one(String path, Access access, String summary) {
        return asInRabbitMq(Route.get(path, access, summary)).query(Listing.COLUMNS);
    }

    static Route.Builder put(String path, Access access, String summary) {
        return asInRabbitMq(Route.put(path, access, summary));
    }

    static Route.Builder post(String path, Access access, String summary) {
        return asInRabbitMq(Route.post(path, access, summary));
    }

    /** Not lenient: a misspelt if-empty must not delete a full queue. */
    static Route.Builder delete(String path, Access access, String summary) {
        return Route.delete(path, access, summary).with(Route.Trait.ANY_VHOST_FOR_ADMINISTRATORS);
    }

    static <T> T found(@Nullable T thing, String kind, String name) {
        if (thing == null) {
            throw missing(kind, name);
        }
        return thing;
    }

    static Reply deleted(boolean existed, String kind, String name) {
        if (!existed) {
            throw missing(kind, name);
        }
        return Reply.NO_CONTENT;
    }

    /** A {@link Refusal} and not an HTTP error, so that it may be thrown on the engine's thread. */
    private static Refusal missing(String kind, String name) {
        return ReplyCode.NOT_FOUND.because("no %s '%s'".formatted(kind, name));
    }

    private static Route.Builder asInRabbitMq(Route.Builder route) {
        return route.with(Route.Trait.LENIENT, Route.Trait.ANY_VHOST_FOR_ADMINISTRATORS);
    }
}

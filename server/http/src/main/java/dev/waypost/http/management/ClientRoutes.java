package dev.waypost.http.management;

import static dev.waypost.http.management.Management.delete;
import static dev.waypost.http.management.Management.found;
import static dev.waypost.http.management.Management.leader;
import static dev.waypost.http.management.Management.list;
import static dev.waypost.http.management.Management.one;
import static dev.waypost.http.route.Access.ADMINISTRATOR;
import static dev.waypost.http.route.Access.MANAGEMENT;
import static dev.waypost.http.route.Access.MONITORING;

import dev.waypost.engine.field.Wire;
import dev.waypost.engine.view.ConnectionView;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.json.Json;
import dev.waypost.http.listing.Listing;
import dev.waypost.http.route.Access;
import dev.waypost.http.route.Call;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/** Connections, channels and consumers. Monitors see everyone's, and administrators may close anyone's. */
final class ClientRoutes {
    private static final String ONE = "/api/connections/{name}";
    private static final String OF_USER = "/api/connections/username/{user}";

    private final Desk desk;

    /** Picks the connections that a request is about. */
    private interface Choice {
        List<ConnectionView> among(List<ConnectionView> all, Call call);
    }

    ClientRoutes(Desk desk) {
        this.desk = desk;
    }

    List<Route> routes() {
        return List.of(
                list("/api/connections", MANAGEMENT, "Connections").to(connections(ClientRoutes::visible)),
                list("/api/vhosts/{vhost}/connections", MANAGEMENT, "The connections to a virtual host")
                        .to(connections(ClientRoutes::inHost)),
                list(OF_USER, MANAGEMENT, "A user's connections").to(connections(ClientRoutes::ofUser)),
                one(ONE, MANAGEMENT, "A connection")
                        .to(with(
                                ClientRoutes::named,
                                (call, found) ->
                                        Listing.one(call.query(), Clients.connectionOn(leader(desk)), found.get(0)))),
                delete(ONE, MANAGEMENT, "Closes a connection; the header X-Reason tells its client why")
                        .to(call -> close(call, ClientRoutes::named)),
                delete(OF_USER, MANAGEMENT, "Closes a user's connections")
                        .to(call -> close(call, ClientRoutes::ofUser)),
                list("/api/channels", MANAGEMENT, "Channels").to(channels(ClientRoutes::visible)),
                list("/api/vhosts/{vhost}/channels", MANAGEMENT, "The channels in a virtual host")
                        .to(channels(ClientRoutes::inHost)),
                list(ONE + "/channels", MANAGEMENT, "The channels of a connection")
                        .to(channels(ClientRoutes::named)),
                one("/api/channels/{name}", MANAGEMENT, "A channel and its consumers")
                        .to(with((all, call) -> all, this::channel)),
                list("/api/consumers", MANAGEMENT, "Consumers").to(consumers(ClientRoutes::visible)),
                list("/api/consumers/{vhost}", MANAGEMENT, "The consumers in a virtual host")
                        .with(Route.Trait.ANY_VHOST)
                        .to(consumers(ClientRoutes::inHost)));
    }

    private Route.Handler connections(Choice choice) {
        return with(
                choice,
                (call, found) ->
                        Listing.of(call.query(), Clients.connectionOn(leader(desk)), found, Clients.CONNECTION_NAMES));
    }

    private Route.Handler channels(Choice choice) {
        return with(
                choice,
                (call, found) -> Listing.of(call.query(), Clients.channelOn(leader(desk)), Clients.channels(found)));
    }

    private Route.Handler consumers(Choice choice) {
        return with(
                choice,
                (call, found) -> Listing.of(call.query(), Clients.consumerOn(leader(desk)), Clients.consumers(found)));
    }

    private Route.Handler with(Choice choice, BiFunction<Call, List<ConnectionView>, Reply> answer) {
        return call -> chosen(call, choice).thenApply(found -> answer.apply(call, found));
    }

    private CompletableFuture<List<ConnectionView>> chosen(Call call, Choice choice) {
        return desk.connections().thenApply(all -> choice.among(all, call));
    }

    private CompletableFuture<Reply> close(Call call, Choice choice) {
        String reason =
                Wire.cut(call.headers().getOrDefault("X-Reason", "Closed via management plugin"), Wire.MAX_SHORT_BYTES);
        return chosen(call, choice).thenCompose(found -> {
            found.forEach(connection -> requireOwn(call, connection.user(), ADMINISTRATOR));
            call.audit(found.size() + " closed: " + reason);
            return desk.ask(office -> {
                found.forEach(connection -> office.closeConnection(connection.id(), reason));
                return Reply.NO_CONTENT;
            });
        });
    }

    private Reply channel(Call call, List<ConnectionView> all) {
        String name = call.path("name");
        Clients.Channel channel = found(
                Clients.channels(all).stream()
                        .filter(each -> each.name().equals(name))
                        .findAny()
                        .orElse(null),
                "channel",
                name);
        requireOwn(call, channel.connection().user(), MONITORING);
        return Listing.one(
                call.query(),
                Clients.channelOn(leader(desk))
                        .json(
                                "consumer_details",
                                same -> Json.array(same.consumers(), Clients.consumerOn(leader(desk))::render)),
                channel);
    }

    private static List<ConnectionView> visible(List<ConnectionView> all, Call call) {
        return all.stream()
                .filter(connection -> Clients.isVisible(connection, call.caller()))
                .toList();
    }

    private static List<ConnectionView> inHost(List<ConnectionView> all, Call call) {
        return visible(all, call).stream()
                .filter(connection -> connection.host().equals(call.virtualHost()))
                .toList();
    }

    private static List<ConnectionView> ofUser(List<ConnectionView> all, Call call) {
        String user = call.path("user");
        requireOwn(call, user, MONITORING);
        return all.stream().filter(connection -> connection.user().equals(user)).toList();
    }

    private static List<ConnectionView> named(List<ConnectionView> all, Call call) {
        String name = call.path("name");
        ConnectionView connection = found(
                all.stream()
                        .filter(each -> Clients.nameOf(each).equals(name))
                        .findAny()
                        .orElse(null),
                "connection",
                name);
        requireOwn(call, connection.user(), MONITORING);
        return List.of(connection);
    }

    private static void requireOwn(Call call, String owner, Access forOthers) {
        if (!owner.equals(call.caller().name()) && !call.caller().is(forOthers)) {
            throw HttpError.refused("another user's connection needs the tag " + String.join(" or ", forOthers.tags()));
        }
    }
}

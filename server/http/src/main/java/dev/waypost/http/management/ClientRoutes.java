package dev.waypost.http.management;

import static dev.waypost.http.management.ManagementApi.delete;
import static dev.waypost.http.management.ManagementApi.leader;
import static dev.waypost.http.management.ManagementApi.list;
import static dev.waypost.http.management.ManagementApi.named;
import static dev.waypost.http.management.ManagementApi.single;
import static dev.waypost.http.route.AccessLevel.ADMINISTRATOR;
import static dev.waypost.http.route.AccessLevel.MANAGEMENT;
import static dev.waypost.http.route.AccessLevel.MONITORING;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.api.view.ConnectionView;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.json.Json;
import dev.waypost.http.listing.ListQuery;
import dev.waypost.http.route.AccessLevel;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Connections, channels and consumers. Monitors see everyone's, and administrators may close anyone's. */
record ClientRoutes(EngineAccess engine) {
    private static final String ONE = "/api/connections/{name}";
    private static final String OF_USER = "/api/connections/username/{user}";

    /** Picks the connections that a request is about. */
    private interface Selector {
        List<ConnectionView> among(List<ConnectionView> all, ApiCall call);
    }

    List<HttpRoute> routes() {
        return List.of(
                list("/api/connections", MANAGEMENT, "Connections").to(connections(ClientRoutes::visible)),
                list("/api/vhosts/{vhost}/connections", MANAGEMENT, "The connections to a virtual host")
                        .to(connections(ClientRoutes::inHost)),
                list(OF_USER, MANAGEMENT, "A user's connections").to(connections(ClientRoutes::ofUser)),
                single(ONE, MANAGEMENT, "A connection")
                        .to(call -> ListQuery.one(
                                call,
                                ClientJson.connectionShape(leader(engine)),
                                select(call, ClientRoutes::byName).thenApply(found -> found.get(0)))),
                delete(ONE, MANAGEMENT, "Closes a connection; the header X-Reason tells its client why")
                        .to(call -> close(call, ClientRoutes::byName)),
                delete(OF_USER, MANAGEMENT, "Closes a user's connections")
                        .to(call -> close(call, ClientRoutes::ofUser)),
                list("/api/channels", MANAGEMENT, "Channels").to(channels(ClientRoutes::visible)),
                list("/api/vhosts/{vhost}/channels", MANAGEMENT, "The channels in a virtual host")
                        .to(channels(ClientRoutes::inHost)),
                list(ONE + "/channels", MANAGEMENT, "The channels of a connection")
                        .to(channels(ClientRoutes::byName)),
                single("/api/channels/{name}", MANAGEMENT, "A channel and its consumers")
                        .to(call -> engine.connections().thenApply(all -> channel(call, all))),
                list("/api/consumers", MANAGEMENT, "Consumers").to(consumers(ClientRoutes::visible)),
                list("/api/consumers/{vhost}", MANAGEMENT, "The consumers in a virtual host")
                        .with(HttpRoute.Trait.ANY_VHOST)
                        .to(consumers(ClientRoutes::inHost)));
    }

    private HttpRoute.Handler connections(Selector selector) {
        return call -> select(call, selector)
                .thenApply(found -> ListQuery.answer(
                        call.query(), ClientJson.connectionShape(leader(engine)), found, ClientJson.CONNECTION_NAMES));
    }

    private HttpRoute.Handler channels(Selector selector) {
        return call -> ListQuery.list(
                call,
                ClientJson.channelShape(leader(engine)),
                select(call, selector).thenApply(ClientJson::channels));
    }

    private HttpRoute.Handler consumers(Selector selector) {
        return call -> ListQuery.list(
                call,
                ClientJson.consumerShape(leader(engine)),
                select(call, selector).thenApply(ClientJson::consumers));
    }

    private CompletableFuture<List<ConnectionView>> select(ApiCall call, Selector selector) {
        return engine.connections().thenApply(all -> selector.among(all, call));
    }

    private CompletableFuture<Reply> close(ApiCall call, Selector selector) {
        String reason = WireStrings.truncate(
                call.headers().getOrDefault("X-Reason", "Closed via management plugin"), WireStrings.MAX_SHORT_BYTES);
        return select(call, selector).thenCompose(found -> {
            found.forEach(connection -> requireOwn(call, connection.user(), ADMINISTRATOR));
            call.audit(found.size() + " closed: " + reason);
            // Each connection has a part on this shard, and ends with any of its parts.
            return engine.ask(admin -> {
                found.forEach(connection -> admin.closeConnection(connection.id(), reason));
                return Reply.NO_CONTENT;
            });
        });
    }

    private Reply channel(ApiCall call, List<ConnectionView> all) {
        ClientJson.Channel channel =
                named(ClientJson.channels(all), ClientJson.Channel::name, "channel", call.path("name"));
        requireOwn(call, channel.connection().user(), MONITORING);
        JsonNode consumers = Json.array(channel.consumers(), ClientJson.consumerShape(leader(engine))::render);
        return ListQuery.answerOne(
                call.query(),
                ClientJson.channelShape(leader(engine)).json("consumer_details", same -> consumers),
                channel);
    }

    private static List<ConnectionView> visible(List<ConnectionView> all, ApiCall call) {
        return all.stream()
                .filter(connection -> ClientJson.isVisible(connection, call.caller()))
                .toList();
    }

    private static List<ConnectionView> inHost(List<ConnectionView> all, ApiCall call) {
        return visible(all, call).stream()
                .filter(connection -> connection.host().equals(call.virtualHost()))
                .toList();
    }

    private static List<ConnectionView> ofUser(List<ConnectionView> all, ApiCall call) {
        String user = call.path("user");
        requireOwn(call, user, MONITORING);
        return all.stream().filter(connection -> connection.user().equals(user)).toList();
    }

    private static List<ConnectionView> byName(List<ConnectionView> all, ApiCall call) {
        ConnectionView connection = named(all, ClientJson::nameOf, "connection", call.path("name"));
        requireOwn(call, connection.user(), MONITORING);
        return List.of(connection);
    }

    private static void requireOwn(ApiCall call, String owner, AccessLevel forOthers) {
        if (!owner.equals(call.caller().name()) && !call.caller().is(forOthers)) {
            throw HttpError.refused("another user's connection needs the tag " + String.join(" or ", forOthers.tags()));
        }
    }
}

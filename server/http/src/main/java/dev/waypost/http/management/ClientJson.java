package dev.waypost.http.management;

import static dev.waypost.http.route.AccessLevel.MONITORING;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.engine.api.client.ConnectionOrigin;
import dev.waypost.engine.api.view.ChannelView;
import dev.waypost.engine.api.view.ConnectionView;
import dev.waypost.engine.api.view.ConsumerView;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.http.json.Json;
import dev.waypost.http.listing.JsonShape;
import dev.waypost.http.route.Caller;
import java.util.List;
import java.util.Objects;

/** Renders connections, channels and consumers as JSON. */
final class ClientJson {
    /** The fields that a list's name filter searches. */
    static final List<String> CONNECTION_NAMES =
            List.of("name", "user_provided_name", "client_properties.product", "user");

    private static final JsonShape<ConnectionView> CONNECTION = new JsonShape<ConnectionView>()
            .text("name", ClientJson::nameOf)
            .text("user", ConnectionView::user)
            .text("vhost", ConnectionView::host)
            .text("state", connection -> "running")
            .text("type", connection -> hasSocket(connection) ? "network" : "direct")
            .text("protocol", connection -> connection.origin().protocol())
            .text("host", connection -> connection.origin().host())
            .number("port", connection -> connection.origin().port())
            .text("peer_host", connection -> connection.origin().peerHost())
            .number("peer_port", connection -> connection.origin().peerPort())
            .flag("ssl", connection -> connection.origin().tls())
            .text("auth_mechanism", connection -> connection.origin().mechanism())
            .number("timeout", connection -> connection.origin().heartbeatSeconds())
            .number("connected_at", ConnectionView::connectedAtMillis)
            .number("channels", connection -> connection.channels().size())
            .number(
                    "messages_unacknowledged",
                    connection -> connection.channels().stream()
                            .mapToLong(ChannelView::unacked)
                            .sum())
            .text("user_provided_name", connection -> connection.origin().clientProvidedName())
            .table("client_properties", connection -> connection.origin().properties());

    private static final JsonShape<Channel> CHANNEL = new JsonShape<Channel>()
            .text("name", Channel::name)
            .number("number", channel -> channel.view.number())
            .text("user", channel -> channel.connection.user())
            .text("vhost", channel -> channel.connection.host())
            .text("state", channel -> "running")
            .flag("confirm", channel -> channel.view.confirming())
            .flag("transactional", channel -> channel.view.transactional())
            .number("prefetch_count", channel -> channel.view.prefetch())
            .number("consumer_count", channel -> channel.view.consumers().size())
            .number("messages_unacknowledged", channel -> channel.view.unacked())
            .json("holder_details", channel -> Json.array(channel.view.unackedWithoutConsumer(), channel::json))
            .json("connection_details", channel -> peer(channel.connection).put("name", nameOf(channel.connection)));

    private static final JsonShape<Consumer> CONSUMER = new JsonShape<Consumer>()
            .text("consumer_tag", consumer -> consumer.view.tag())
            .json("queue", consumer -> consumer.channel.queueJson(consumer.view.queue()))
            .flag("ack_required", consumer -> !consumer.view.options().autoAck())
            .flag("exclusive", consumer -> consumer.view.options().exclusive())
            .flag("active", consumer -> consumer.view.active())
            .text("activity_status", consumer -> consumer.view.active() ? "up" : "waiting")
            .number("prefetch_count", consumer -> consumer.view.prefetch())
            .number("messages_unacknowledged", consumer -> consumer.view.unacked())
            .json(
                    "arguments",
                    consumer -> consumer.view.options().priority() == 0
                            ? Json.object()
                            : Json.object()
                                    .put("x-priority", consumer.view.options().priority()));

    record Channel(ConnectionView connection, ChannelView view) {
        String name() {
            return "%s (%d)".formatted(nameOf(connection), view.number());
        }

        List<Consumer> consumers() {
            return view.consumers().stream()
                    .map(consumer -> new Consumer(this, consumer))
                    .toList();
        }

        ObjectNode json(ChannelView.UnackedCount unackedCount) {
            // A pull through the gateway is a consumer that is cancelled as soon as it has its messages.
            String taker = connection.origin().protocol().equals("HTTP") ? "pull" : "cancelled_consumer";
            ObjectNode json = Json.object()
                    .put("kind", unackedCount.consumerTag() == null ? "get" : taker)
                    .put("consumer_tag", unackedCount.consumerTag())
                    .put("messages_unacknowledged", unackedCount.unacked());
            json.set("queue", queueJson(unackedCount.queue()));
            return json.set("channel_details", details());
        }

        ObjectNode queueJson(String name) {
            return Json.object().put("name", name).put("vhost", connection.host());
        }

        ObjectNode details() {
            return peer(connection)
                    .put("name", name())
                    .put("number", view.number())
                    .put("connection_name", nameOf(connection))
                    .put("user_provided_name", connection.origin().clientProvidedName())
                    .put("user", connection.user());
        }
    }

    record Consumer(Channel channel, ConsumerView view) {
        boolean isOf(QueueView queue) {
            return view.queue().equals(queue.name())
                    && channel.connection.host().equals(queue.host());
        }
    }

    private ClientJson() {}

    /** These three take the leader's name, for the connections that no node's connection layer holds. */
    static JsonShape<ConnectionView> connectionShape(String leader) {
        return CONNECTION.text("node", connection -> nodeOf(connection, leader));
    }

    static JsonShape<Channel> channelShape(String leader) {
        return CHANNEL.text("node", channel -> nodeOf(channel.connection, leader));
    }

    static JsonShape<Consumer> consumerShape(String leader) {
        return CONSUMER.json(
                "channel_details",
                consumer -> consumer.channel.details().put("node", nodeOf(consumer.channel.connection, leader)));
    }

    static List<Channel> channels(List<ConnectionView> connections) {
        return connections.stream()
                .flatMap(connection -> connection.channels().stream().map(channel -> new Channel(connection, channel)))
                .toList();
    }

    static List<Consumer> consumers(List<ConnectionView> connections) {
        return channels(connections).stream()
                .flatMap(channel -> channel.consumers().stream())
                .toList();
    }

    /** The clients that hold unacked messages of the queue, but have no consumer on it. */
    static ArrayNode holdersOf(QueueView queue, List<ConnectionView> connections) {
        return Json.array()
                .addAll(channels(connections).stream()
                        .filter(channel -> channel.connection.host().equals(queue.host()))
                        .flatMap(channel -> channel.view.unackedWithoutConsumer().stream()
                                .filter(unackedCount -> unackedCount.queue().equals(queue.name()))
                                .map(channel::json))
                        .toList());
    }

    /** A user without the monitoring tag sees only their own connections. */
    static boolean isVisible(ConnectionView connection, Caller caller) {
        return caller.is(MONITORING) || connection.user().equals(caller.name());
    }

    static String nameOf(ConnectionView connection) {
        ConnectionOrigin origin = connection.origin();
        return hasSocket(connection)
                ? "%s:%d -> %s:%d".formatted(origin.peerHost(), origin.peerPort(), origin.host(), origin.port())
                : "<%s.%d>".formatted(origin.protocol(), connection.id());
    }

    static boolean hasSocket(ConnectionView connection) {
        return connection.origin().port() != 0;
    }

    private static String nodeOf(ConnectionView connection, String leader) {
        return Objects.requireNonNullElse(connection.node(), leader);
    }

    private static ObjectNode peer(ConnectionView connection) {
        return Json.object()
                .put("peer_host", connection.origin().peerHost())
                .put("peer_port", connection.origin().peerPort());
    }
}

package dev.waypost.http.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.field.Wire;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Properties;
import dev.waypost.engine.message.Property;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.Field;
import dev.waypost.http.json.Input;
import dev.waypost.http.json.Json;
import dev.waypost.http.json.Messages;
import dev.waypost.http.json.Tables;
import dev.waypost.http.route.Access;
import dev.waypost.http.route.Call;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Publishes an HTTP request as a message: the body unchanged, properties from the query, and headers from both. */
final class Publishing {
    private static final Field<String> EXCHANGE = Field.shortText(
                    "exchange", "Without it, the routing key names a queue")
            .orElse("");
    private static final Field<String> ROUTING_KEY =
            Field.shortText("routing_key", "The routing key").orElse("");
    private static final Field<Integer> PRIORITY = Field.integer("priority", 0, 255, "Higher goes first");
    private static final Field<Long> TIMESTAMP = Field.number("timestamp", 0, Long.MAX_VALUE, "Seconds since 1970");
    private static final Field<JsonNode> HEADERS = jsonField("headers", "The message's headers");
    private static final Field<JsonNode> TYPES =
            jsonField("types", "Names the properties and headers that are in Base64");
    private static final List<Property> TEXTS = List.of(
            Property.MESSAGE_ID,
            Property.CORRELATION_ID,
            Property.REPLY_TO,
            Property.EXPIRATION,
            Property.TYPE,
            Property.APP_ID,
            Property.USER_ID);
    private static final Map<Property, String> FROM_HTTP =
            Map.of(Property.CONTENT_TYPE, "Content-Type", Property.CONTENT_ENCODING, "Content-Encoding");
    /** Only these HTTP headers are copied: proxies add x- headers of their own, and some of those are secrets. */
    private static final List<String> WAYPOST_HEADERS = List.of(
            "x-order-key",
            "x-deliver-in",
            "x-deliver-at",
            "x-delay",
            "x-deduplication-header",
            "x-tags",
            "x-message-id");

    private static final int PERSISTENT = 2;

    private final Desk desk;
    private final int maxHeaderNesting;

    Publishing(Desk desk) {
        this.desk = desk;
        this.maxHeaderNesting = desk.backstage().settings().maxHeaderNesting();
    }

    Route route() {
        return Route.post(
                        "/api/gateway/{vhost}/publish",
                        Access.USER,
                        "Publishes the body, and answers once it is durable")
                .query(EXCHANGE, ROUTING_KEY)
                .query(TEXTS.stream().<Field<?>>map(Publishing::fieldOf).toList())
                .query(PRIORITY, TIMESTAMP, HEADERS, TYPES)
                .rawBody("The message. These HTTP headers become its own: Content-Type, Content-Encoding, "
                        + String.join(", ", WAYPOST_HEADERS))
                .maxBody(desk.backstage().settings().maxMessageBytes())
                .with(Route.Trait.UNAUDITED)
                .to(this::publish);
    }

    private CompletableFuture<Reply> publish(Call call) {
        Input query = call.query();
        Message message = Message.of(query.get(EXCHANGE), query.get(ROUTING_KEY), propertiesOf(call), call.body());
        return desk.asCaller(call, connection -> connection.publish(message, true))
                .thenApply(outcome -> switch (outcome) {
                    case ROUTED -> Reply.json(Json.object().put("routed", true));
                    case DUPLICATE ->
                        Reply.json(Json.object().put("routed", true).put("duplicate", true));
                    case UNROUTABLE ->
                        throw new HttpError(
                                404,
                                "unroutable",
                                "exchange '%s' routes the key '%s' to no queue"
                                        .formatted(message.exchange(), message.routingKey()));
                    case REFUSED -> throw HttpError.unavailable("a full queue refused the message");
                });
    }

    private Properties propertiesOf(Call call) {
        Input query = call.query();
        Properties properties = Properties.NONE.withDeliveryMode(PERSISTENT);
        for (Property property : TEXTS) {
            if (query.has(fieldOf(property))) {
                properties = Messages.with(properties, property, query, query.get(TYPES));
            }
        }
        for (var source : FROM_HTTP.entrySet()) {
            String text = header(call, source.getValue());
            properties = text == null
                    ? properties
                    : properties.with(source.getKey(), Input.within(text, Wire.MAX_SHORT_BYTES, source.getValue()));
        }
        properties = query.has(PRIORITY) ? properties.withPriority(query.get(PRIORITY)) : properties;
        properties = query.has(TIMESTAMP) ? properties.withTimestamp(query.get(TIMESTAMP)) : properties;
        FieldTable headers = headersOf(call);
        return headers.isEmpty() ? properties : properties.withHeaders(headers);
    }

    private FieldTable headersOf(Call call) {
        FieldTable headers =
                Tables.read(call.query().get(HEADERS), call.query().get(TYPES).path(HEADERS.name()), HEADERS.name());
        FieldTable.check(ByteBuffer.wrap(headers.bytes()), maxHeaderNesting);
        for (String name : WAYPOST_HEADERS) {
            String text = header(call, name);
            headers = text == null ? headers : headers.with(name, text);
        }
        return headers;
    }

    /** The server reads a header's bytes as Latin-1, but an order key has to equal the one that comes over AMQP. */
    private static @Nullable String header(Call call, String name) {
        String text = call.headers().get(name);
        return text == null ? null : new String(text.getBytes(ISO_8859_1), UTF_8);
    }

    private static Field<JsonNode> jsonField(String name, String description) {
        return Field.of(name, "string", description + ", as a JSON object", Publishing::object)
                .orElse(Json.object());
    }

    private static JsonNode object(JsonNode text, String place) {
        JsonNode object;
        try {
            object = Json.parse(text.asText().getBytes(UTF_8));
        } catch (BadInput malformed) {
            throw BadInput.at(place, "is " + malformed.getMessage());
        }
        return Input.of(object, place).raw();
    }

    private static Field<String> fieldOf(Property property) {
        return Field.shortText(property.name().toLowerCase(Locale.ROOT), "As in AMQP");
    }
}

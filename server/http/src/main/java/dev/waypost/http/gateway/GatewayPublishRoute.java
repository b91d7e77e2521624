package dev.waypost.http.gateway;

import static dev.waypost.http.json.MessageJson.PRIORITY;
import static dev.waypost.http.json.MessageJson.TIMESTAMP;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.http.bridge.NodeMessaging;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.Json;
import dev.waypost.http.json.JsonInput;
import dev.waypost.http.json.MessageJson;
import dev.waypost.http.json.TableJson;
import dev.waypost.http.route.AccessLevel;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Publishes an HTTP request as a message: the body unchanged, properties from the query, and headers from both. */
record GatewayPublishRoute(NodeMessaging node) {
    private static final ApiField<String> EXCHANGE = ApiField.shortText(
                    "exchange", "Without it, the routing key names a queue")
            .orElse("");
    private static final ApiField<String> ROUTING_KEY =
            ApiField.shortText("routing_key", "The routing key").orElse("");

    private static final ApiField<JsonNode> HEADERS = jsonField("headers", "The message's headers");
    private static final ApiField<JsonNode> TYPES =
            jsonField("types", "Names the properties and headers that are in Base64");
    private static final List<MessageProperty> TEXT_PROPERTIES = List.of(
            MessageProperty.MESSAGE_ID,
            MessageProperty.CORRELATION_ID,
            MessageProperty.REPLY_TO,
            MessageProperty.EXPIRATION,
            MessageProperty.TYPE,
            MessageProperty.APP_ID,
            MessageProperty.USER_ID);
    private static final Map<MessageProperty, String> FROM_HTTP =
            Map.of(MessageProperty.CONTENT_TYPE, "Content-Type", MessageProperty.CONTENT_ENCODING, "Content-Encoding");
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

    HttpRoute route() {
        return HttpRoute.post(
                        "/api/gateway/{vhost}/publish",
                        AccessLevel.USER,
                        "Publishes the body, and answers once it is durable")
                .query(EXCHANGE, ROUTING_KEY)
                .query(TEXT_PROPERTIES.stream()
                        .<ApiField<?>>map(MessageJson::textField)
                        .toList())
                .query(PRIORITY, TIMESTAMP, HEADERS, TYPES)
                .rawBody("The message. These HTTP headers become its own: Content-Type, Content-Encoding, "
                        + String.join(", ", WAYPOST_HEADERS))
                .maxBody(node.engine().settings().maxMessageBytes())
                .with(HttpRoute.Trait.UNAUDITED, HttpRoute.Trait.ON_NODE)
                .to(this::publish);
    }

    private CompletableFuture<Reply> publish(ApiCall call) {
        JsonInput query = call.query();
        Message message = Message.of(query.get(EXCHANGE), query.get(ROUTING_KEY), propertiesOf(call), call.body());
        return node.publish(call, message).thenApply(outcome -> switch (outcome) {
            case ROUTED -> Reply.json(Json.object().put("routed", true));
            case DUPLICATE -> Reply.json(Json.object().put("routed", true).put("duplicate", true));
            case UNROUTABLE ->
                throw new HttpError(
                        404,
                        "unroutable",
                        "exchange '%s' routes the key '%s' to no queue"
                                .formatted(message.exchange(), message.routingKey()));
            case REFUSED -> throw HttpError.unavailable("a full queue refused the message");
        });
    }

    private MessageProperties propertiesOf(ApiCall call) {
        JsonInput query = call.query();
        MessageProperties properties = MessageProperties.NONE.withDeliveryMode(PERSISTENT);
        for (MessageProperty property : TEXT_PROPERTIES) {
            if (query.has(MessageJson.textField(property))) {
                properties = MessageJson.withProperty(properties, property, query, query.get(TYPES));
            }
        }
        for (var source : FROM_HTTP.entrySet()) {
            String text = header(call, source.getValue());
            if (text != null) {
                JsonInput.checkLength(text, WireStrings.MAX_SHORT_BYTES, source.getValue());
                properties = properties.with(source.getKey(), text);
            }
        }
        properties = query.has(PRIORITY) ? properties.withPriority(query.get(PRIORITY)) : properties;
        properties = query.has(TIMESTAMP) ? properties.withTimestamp(query.get(TIMESTAMP)) : properties;
        FieldTable headers = headersOf(call);
        return headers.isEmpty() ? properties : properties.withHeaders(headers);
    }

    private FieldTable headersOf(ApiCall call) {
        FieldTable headers = TableJson.read(
                call.query().get(HEADERS), call.query().get(TYPES).path(HEADERS.name()), HEADERS.name());
        node.engine().checkNesting(headers);
        for (String name : WAYPOST_HEADERS) {
            String text = header(call, name);
            headers = text == null ? headers : headers.with(name, text);
        }
        return headers;
    }

    /** The server reads a header's bytes as Latin-1, but an order key has to equal the one that comes over AMQP. */
    private static @Nullable String header(ApiCall call, String name) {
        String text = call.headers().get(name);
        return text == null ? null : new String(text.getBytes(ISO_8859_1), UTF_8);
    }

    private static ApiField<JsonNode> jsonField(String name, String description) {
        return ApiField.of(name, "string", description + ", as a JSON object", GatewayPublishRoute::object)
                .orElse(Json.object());
    }

    private static JsonNode object(JsonNode text, String place) {
        JsonNode object;
        try {
            object = Json.parse(text.asText().getBytes(UTF_8));
        } catch (BadInput malformed) {
            throw BadInput.at(place, "is " + malformed.getMessage());
        }
        return JsonInput.of(object, place).raw();
    }
}

package dev.waypost.http.management;

import static dev.waypost.http.management.ManagementApi.post;
import static dev.waypost.http.route.AccessLevel.MANAGEMENT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.broker.LocalConnection;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.bridge.NodeMessaging;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.Json;
import dev.waypost.http.json.JsonBody;
import dev.waypost.http.json.JsonInput;
import dev.waypost.http.json.MessageJson;
import dev.waypost.http.resource.UnitConversion;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** RabbitMQ's routes to publish and get messages by hand. Programs are better served by the gateway. */
record MessageRoutes(EngineAccess engine, NodeMessaging node) {
    private static final int MAX_COUNT = 1000;
    private static final int MAX_BYTES_IN_A_GET = 16 << 20;

    private static final ApiField<String> ROUTING_KEY =
            ApiField.shortText("routing_key", "The routing key").required();
    private static final ApiField<String> PAYLOAD =
            ApiField.text("payload", Integer.MAX_VALUE, "The body").required();
    private static final ApiField<String> PAYLOAD_ENCODING = ApiField.choice(
                    "payload_encoding", List.of("string", "base64"), "Of the payload")
            .orElse("string");
    private static final ApiField<Integer> COUNT = ApiField.integer(
                    "count", 0, MAX_COUNT, "The most messages to get; fewer come beyond 16 MiB")
            .required();
    private static final ApiField<AckMode> ACK_MODE = ApiField.choice(
                    "ackmode", AckMode.class, "What becomes of the messages")
            .required();
    private static final ApiField<String> ENCODING = ApiField.choice(
                    "encoding", List.of("auto", "base64"), "auto gives a body as text if it is UTF-8")
            .orElse("auto");
    private static final ApiField<Integer> TRUNCATE = ApiField.integer(
                    "truncate", 0, Integer.MAX_VALUE, "The most bytes of each body to give")
            .orElse(Integer.MAX_VALUE);

    private enum AckMode {
        ACK_REQUEUE_TRUE,
        REJECT_REQUEUE_TRUE,
        ACK_REQUEUE_FALSE,
        REJECT_REQUEUE_FALSE
    }

    List<HttpRoute> routes() {
        return List.of(
                publishRoute("{name}", "Publishes a message, and answers once it is durable")
                        .to(call -> publish(call, ExchangeRoutes.nameIn(call, "name"))),
                publishRoute("", "Publishes to the nameless exchange").to(call -> publish(call, "")),
                post(
                                "/api/queues/{vhost}/{name}/get",
                                MANAGEMENT,
                                "Takes messages from a queue, and puts them back or not")
                        .json(COUNT, ACK_MODE, ENCODING, TRUNCATE)
                        .to(this::get));
    }

    private static HttpRoute.Builder publishRoute(String exchange, String summary) {
        return post("/api/exchanges/{vhost}/" + exchange + "/publish", MANAGEMENT, summary)
                .json(ROUTING_KEY, MessageJson.PROPERTIES, PAYLOAD, PAYLOAD_ENCODING)
                .with(HttpRoute.Trait.UNAUDITED, HttpRoute.Trait.ON_NODE);
    }

    private CompletableFuture<Reply> publish(ApiCall call, String exchange) {
        JsonInput given = call.json();
        String payload = given.get(PAYLOAD);
        byte[] body = given.get(PAYLOAD_ENCODING).equals("base64")
                ? ApiField.base64(payload, PAYLOAD.name())
                : payload.getBytes(UTF_8);
        MessageProperties properties =
                UnitConversion.inHeaders(given.get(MessageJson.PROPERTIES), MessageJson.PROPERTIES.name());
        Message message = Message.of(exchange, given.get(ROUTING_KEY), properties, body);
        engine.checkNesting(message.headers());
        return node.publish(call, message)
                .thenApply(outcome -> switch (outcome) {
                    case ROUTED -> Json.object().put("routed", true);
                    case DUPLICATE -> Json.object().put("routed", true).put("duplicate", true);
                    case UNROUTABLE -> Json.object().put("routed", false);
                    case REFUSED -> throw HttpError.badRequest("a full queue refused the message");
                })
                .thenApply(Reply::json);
    }

    private CompletableFuture<Reply> get(ApiCall call) {
        JsonInput given = call.json();
        int count = given.get(COUNT);
        AckMode mode = given.get(ACK_MODE);
        int truncate = given.get(TRUNCATE);
        boolean base64 = given.get(ENCODING).equals("base64");
        Request request = new Request.Get(call.path("name"), false);
        // The messages are charged to the connection's memory, so the reply is serialized before it closes.
        Function<List<Event.Got>, Reply> reply = taken -> {
            call.audit("%d taken, %s".formatted(taken.size(), Json.label(mode)));
            return Reply.json(Json.array(taken, got -> json(got, truncate, base64)))
                    .serialized();
        };
        return engine.asCaller(call, connection -> {
            long maxBytes = connection.windowBytes(MAX_BYTES_IN_A_GET);
            return getMessages(connection, request, count, maxBytes, new ArrayList<>())
                    .thenCompose(taken -> {
                        boolean requeues =
                                taken.isEmpty() || call.disconnected().isDone();
                        return connection
                                .call(requeues ? new Request.Recover() : settlement(mode))
                                .thenApply(done -> taken);
                    })
                    .thenApplyAsync(reply, engine.workers());
        });
    }

    private CompletableFuture<List<Event.Got>> getMessages(
            LocalConnection connection, Request get, int count, long bytesLeft, List<Event.Got> taken) {
        if (taken.size() == count || bytesLeft <= 0) {
            return completedFuture(taken);
        }
        Function<Event, CompletableFuture<List<Event.Got>>> getRest = answer -> {
            if (answer instanceof Event.Got got) {
                taken.add(got);
                return getMessages(
                        connection, get, count, bytesLeft - got.message().totalBytes(), taken);
            }
            return completedFuture(taken);
        };
        return connection.call(get).thenComposeAsync(getRest, engine.workers());
    }

    /** Requeueing counts no failure: looking at a message must not bring it nearer to its delivery limit. */
    private static Request settlement(AckMode mode) {
        return switch (mode) {
            case ACK_REQUEUE_TRUE, REJECT_REQUEUE_TRUE -> new Request.Recover();
            case ACK_REQUEUE_FALSE -> new Request.Settle(0, true, Request.AckType.ACK);
            case REJECT_REQUEUE_FALSE -> new Request.Settle(0, true, Request.AckType.REJECT);
        };
    }

    private static ObjectNode json(Event.Got got, int truncate, boolean base64) {
        Message message = got.message();
        ByteBuffer body = WireStrings.take(message.inlineBody(), Math.min(truncate, message.bodyBytes()));
        JsonBody payload = base64 ? JsonBody.base64(body) : JsonBody.of(body);
        return Json.object()
                .put("payload_bytes", message.bodyBytes())
                .put("redelivered", got.redelivered())
                .put("exchange", message.exchange())
                .put("routing_key", message.routingKey())
                .put("message_count", got.queuedCount())
                .putPOJO("payload", payload)
                .put("payload_encoding", payload.encoding())
                .set("properties", MessageJson.json(message.properties()));
    }
}

package dev.waypost.http.management;

import static dev.waypost.http.management.Management.post;
import static dev.waypost.http.route.Access.MANAGEMENT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.broker.LocalConnection;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.field.Wire;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Properties;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.form.TypedQuantities;
import dev.waypost.http.json.Field;
import dev.waypost.http.json.Input;
import dev.waypost.http.json.Json;
import dev.waypost.http.json.JsonBody;
import dev.waypost.http.json.Messages;
import dev.waypost.http.route.Call;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;

/** RabbitMQ's routes to publish and get messages by hand. Programs are better served by the gateway. */
final class MessageRoutes {
    private static final int MAX_COUNT = 1000;
    private static final int MAX_BYTES_IN_A_GET = 16 << 20;

    private static final Field<String> ROUTING_KEY =
            Field.shortText("routing_key", "The routing key").required();
    private static final Field<String> PAYLOAD =
            Field.text("payload", Integer.MAX_VALUE, "The body").required();
    private static final Field<String> PAYLOAD_ENCODING = Field.choice(
                    "payload_encoding", List.of("string", "base64"), "Of the payload")
            .orElse("string");
    private static final Field<Integer> COUNT = Field.integer(
                    "count", 0, MAX_COUNT, "The most messages to get; fewer come beyond 16 MiB")
            .required();
    private static final Field<AckMode> ACK_MODE = Field.choice(
                    "ackmode", AckMode.class, "What becomes of the messages")
            .required();
    private static final Field<String> ENCODING = Field.choice(
                    "encoding", List.of("auto", "base64"), "auto gives a body as text if it is UTF-8")
            .orElse("auto");
    private static final Field<Integer> TRUNCATE = Field.integer(
                    "truncate", 0, Integer.MAX_VALUE, "The most bytes of each body to give")
            .orElse(Integer.MAX_VALUE);

    private enum AckMode {
        ACK_REQUEUE_TRUE,
        REJECT_REQUEUE_TRUE,
        ACK_REQUEUE_FALSE,
        REJECT_REQUEUE_FALSE
    }

    private final Desk desk;

    MessageRoutes(Desk desk) {
        this.desk = desk;
    }

    List<Route> routes() {
        return List.of(
                publishing("{name}", "Publishes a message, and answers once it is durable")
                        .to(call -> publish(call, ExchangeRoutes.named(call, "name"))),
                publishing("", "Publishes to the nameless exchange").to(call -> publish(call, "")),
                post(
                                "/api/queues/{vhost}/{name}/get",
                                MANAGEMENT,
                                "Takes messages from a queue, and puts them back or not")
                        .json(COUNT, ACK_MODE, ENCODING, TRUNCATE)
                        .to(this::get));
    }

    private static Route.Builder publishing(String exchange, String summary) {
        return post("/api/exchanges/{vhost}/" + exchange + "/publish", MANAGEMENT, summary)
                .json(ROUTING_KEY, Messages.PROPERTIES, PAYLOAD, PAYLOAD_ENCODING)
                .with(Route.Trait.UNAUDITED);
    }

    private CompletableFuture<Reply> publish(Call call, String exchange) {
        Input given = call.json();
        String payload = given.get(PAYLOAD);
        byte[] body = given.get(PAYLOAD_ENCODING).equals("base64")
                ? Field.base64(payload, PAYLOAD.name())
                : payload.getBytes(UTF_8);
        Properties properties = TypedQuantities.inHeaders(given.get(Messages.PROPERTIES), Messages.PROPERTIES.name());
        Message message = Message.of(exchange, given.get(ROUTING_KEY), properties, body);
        FieldTable.check(
                ByteBuffer.wrap(message.headers().bytes()),
                desk.backstage().settings().maxHeaderNesting());
        return desk.asCaller(call, connection -> connection.publish(message, true))
                .thenApply(outcome -> {
                    if (outcome == LocalConnection.Outcome.REFUSED) {
                        throw HttpError.badRequest("a full queue refused the message");
                    }
                    ObjectNode answer = Json.object().put("routed", outcome != LocalConnection.Outcome.UNROUTABLE);
                    return Reply.json(
                            outcome == LocalConnection.Outcome.DUPLICATE ? answer.put("duplicate", true) : answer);
                });
    }

    private CompletableFuture<Reply> get(Call call) {
        Input given = call.json();
        int count = given.get(COUNT);
        AckMode mode = given.get(ACK_MODE);
        int truncate = given.get(TRUNCATE);
        boolean base64 = given.get(ENCODING).equals("base64");
        Request request = new Request.Get(call.path("name"), false);
        // The messages are charged to the connection's memory, so the reply is serialized before it closes.
        return desk.asCaller(
                call,
                connection -> take(
                                connection,
                                request,
                                count,
                                connection.windowBytes(MAX_BYTES_IN_A_GET),
                                new ArrayList<>())
                        .thenCompose(taken -> connection
                                .call(
                                        taken.isEmpty() || call.gone().isDone()
                                                ? new Request.Recover()
                                                : settlement(mode))
                                .thenApply(done -> taken))
                        .thenApplyAsync(
                                taken -> {
                                    call.audit("%d taken, %s"
                                            .formatted(taken.size(), mode.name().toLowerCase(Locale.ROOT)));
                                    return Reply.json(Json.array(taken, got -> json(got, truncate, base64)))
                                            .serialized();
                                },
                                desk.workers()));
    }

    private CompletableFuture<List<Event.Got>> take(
            LocalConnection connection, Request get, int count, long bytesLeft, List<Event.Got> taken) {
        if (taken.size() == count || bytesLeft <= 0) {
            return completedFuture(taken);
        }
        return connection
                .call(get)
                .thenComposeAsync(
                        answer -> {
                            if (answer instanceof Event.Got got) {
                                taken.add(got);
                                return take(
                                        connection,
                                        get,
                                        count,
                                        bytesLeft - got.message().totalBytes(),
                                        taken);
                            }
                            return completedFuture(taken);
                        },
                        desk.workers());
    }

    /** Requeueing counts no failure: looking at a message must not bring it nearer to its delivery limit. */
    private static Request settlement(AckMode mode) {
        return switch (mode) {
            case ACK_REQUEUE_TRUE, REJECT_REQUEUE_TRUE -> new Request.Recover();
            case ACK_REQUEUE_FALSE -> new Request.Settle(0, true, Request.Verdict.ACK);
            case REJECT_REQUEUE_FALSE -> new Request.Settle(0, true, Request.Verdict.REJECT);
        };
    }

    private static ObjectNode json(Event.Got got, int truncate, boolean base64) {
        Message message = got.message();
        ByteBuffer body = Wire.take(message.inlineBody(), Math.min(truncate, message.bodyBytes()));
        JsonBody payload = base64 ? JsonBody.base64(body) : JsonBody.of(body);
        return Json.object()
                .put("payload_bytes", message.bodyBytes())
                .put("redelivered", got.redelivered())
                .put("exchange", message.exchange())
                .put("routing_key", message.routingKey())
                .put("message_count", got.queuedCount())
                .putPOJO("payload", payload)
                .put("payload_encoding", payload.encoding())
                .set("properties", Messages.json(message.properties()));
    }
}

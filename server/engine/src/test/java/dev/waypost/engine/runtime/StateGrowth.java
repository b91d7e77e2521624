package dev.waypost.engine.runtime;

import static dev.waypost.engine.harness.TestMessages.message;
import static dev.waypost.engine.harness.TestMessages.messageWithId;
import static dev.waypost.engine.harness.TestMessages.table;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.harness.TestClient;
import java.util.function.IntFunction;

/**
 * The ways in which a client can make the broker's state grow. Each request takes some more memory than the one before.
 */
public enum StateGrowth {
    QUEUES(i -> new Request.DeclareQueue(new QueueDeclaration("q" + i, true, false, false, padding(i)))),
    EXCHANGES(i -> new Request.DeclareExchange(
            new ExchangeDeclaration("x" + i, ExchangeType.TOPIC, true, false, false, padding(i)))),
    BINDINGS(
            i -> new Request.Bind(new Binding("amq.topic", BindingDestination.queue("plain"), "a.b." + i, padding(i)))),
    PRIORITIES(i -> {
        Message message = message("", "levels", "", table());
        return publishing(message.with(message.properties().withPriority(1 + i % 255)));
    }),
    IDS(i -> publishing(messageWithId("id" + i, "unique", "", table()))),
    PREPARED(i -> publishing(message("", "plain", "", table("x-prepare", "p" + i, "x-prepare-check", "plain")))),
    DECISIONS(i -> publishing(message("waypost.control", "commit", "", table("x-prepare", "d" + i)))),
    CANCELLATIONS(i -> publishing(message("waypost.control", "cancel", "", table("x-message-id", "later"))));

    @SuppressWarnings("ImmutableEnumChecker") // None of them has state.
    private final IntFunction<Request> request;

    StateGrowth(IntFunction<Request> request) {
        this.request = request;
    }

    /** Declares what the requests need. */
    public static void setUp(TestClient client) {
        client.declare("plain");
        client.declare("levels", table("x-max-priority", 255));
        client.declare("unique", table("x-dedup-window", 3_600_000));
        client.publish(messageWithId("later", "plain", "", table("x-deliver-in", 3_600_000)));
    }

    public Request request(int number) {
        return request.apply(number);
    }

    /** Sends requests until one is refused, which closes the client's channel, and returns the reason. */
    String untilRefused(TestClient client) {
        for (int i = 0; ; i++) {
            if (client.call(request(i)) instanceof Event.Refused refused) {
                return refused.refusal().getMessage();
            }
        }
    }

    private static FieldTable padding(int number) {
        return table("note", "n".repeat(number * 37 % 2000));
    }

    private static Request publishing(Message message) {
        return new Request.Publish(message, false);
    }
}

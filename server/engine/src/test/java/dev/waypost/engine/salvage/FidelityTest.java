package dev.waypost.engine.salvage;

import static dev.waypost.engine.harness.Samples.table;
import static dev.waypost.engine.harness.TestBroker.HOST;
import static dev.waypost.engine.salvage.Wreck.body;
import static dev.waypost.engine.salvage.Wreck.drain;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.access.Permission;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.client.Request.Verdict;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.field.FieldValue;
import dev.waypost.engine.harness.Samples;
import dev.waypost.engine.harness.TestBroker;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.match.ExchangeType;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Properties;
import dev.waypost.engine.message.Property;
import dev.waypost.engine.policy.Policy;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A salvaged folder goes on where the former one stopped. */
class FidelityTest {
    private static final FieldTable KEY = table("x-order-key", "k");

    private final Wreck wreck = new Wreck(TestBroker.TINY, 1);
    private final TestClient client = wreck.client;

    @Test
    void usersTopologyAndPoliciesAreKept() {
        client.declare("q");
        client.declareExchange("x", ExchangeType.TOPIC, FieldTable.EMPTY);
        client.bind("x", "q", "order.*", FieldTable.EMPTY);
        Permission permission = Permission.full("ann", HOST);
        Policy policy = new Policy(HOST, "short", permission.read(), "queues", 0, table("max-length", 1));
        wreck.broker.ask(office -> office.policies().save(policy));
        wreck.broker.ask(office -> office.accounts().grant(permission));

        TestBroker salvaged = salvage();
        Stream.of("a", "b")
                .forEach(name ->
                        salvaged.connect().publish(Samples.message("x", "order.paid", body(name), FieldTable.EMPTY)));

        assertThat(drain(salvaged, HOST).get("q")).containsExactly("b");
        List<Permission> permissions = salvaged.ask(office -> office.accounts().permissions());
        assertThat(permissions).map(Permission::user).containsExactly("ann");
    }

    @Test
    void aRetryKeepsItsTimeItsCountAndItsKey() {
        client.declare("q", table("x-delayed-retry-min", 5000));
        wreck.publish("q", KEY, "first", "second");
        client.consume("q");
        client.settle(client.receive(body("first")).deliveryTag(), Verdict.REQUEUE);

        TestBroker salvaged = salvage();
        TestClient consumer = salvaged.connect();
        consumer.consume("q");
        salvaged.advanceMillis(5000);
        assertThat(consumer.received()).isEmpty();
        salvaged.advanceMillis(1);

        Event.Delivered again = consumer.receive(body("first"));
        assertThat(again.redelivered()).isTrue();
        assertThat(again.message().headers().get("x-delivery-count")).isEqualTo(FieldValue.of(1));
        consumer.settle(again.deliveryTag(), Verdict.ACK);
        consumer.receive(body("second"));
    }

    @Test
    void aDeadLetterGoesOnHoldingItsKey() {
        client.declare("q", table("x-delivery-limit", 0, "x-order-on-dead", "block"));
        wreck.publish("q", KEY, "first", "second");
        client.settle(client.get("q").deliveryTag(), Verdict.REQUEUE);

        TestClient consumer = salvage().connect();
        consumer.consume("q");
        assertThat(consumer.received()).isEmpty();
        consumer.settle(consumer.get("q.dead").deliveryTag(), Verdict.ACK);
        consumer.receive(body("second"));
    }

    @Test
    void delayedMessagesKeepTheirTimesAndCanStillBeCancelled() {
        client.declare("q");
        wreck.publish("q", table("x-deliver-in", 900_000), "late", "cancelled before", "cancelled after", "last");
        wreck.publish("q", table("x-deliver-in", 100), "early");
        client.control("cancel", table("x-message-id", "cancelled before"));

        TestBroker salvaged = salvage();
        salvaged.connect().control("cancel", table("x-message-id", "cancelled after"));

        assertThat(wreck.report.delayed()).isEqualTo(4);
        salvaged.advanceMillis(900_000);
        assertThat(drain(salvaged, HOST).get("q")).containsExactly("early");
        salvaged.advanceMillis(1);
        assertThat(drain(salvaged, HOST).get("q")).containsExactly("late", "last");
    }

    @Test
    void preparedMessagesAndDecisionsAreKept() {
        client.declare("q");
        client.declare("checks");
        FieldTable checked = table("x-prepare-check", "checks");
        wreck.publish("q", checked.with("x-prepare", "old").with("x-prepare-timeout", "1"), "set aside");
        IntStream.range(0, 16).forEach(i -> wreck.broker.advanceMillis(2));
        client.drain("checks");
        wreck.publish("q", checked.with("x-prepare", "new"), "first", "second");
        client.control("rollback", table("x-prepare", "refused"));

        TestBroker salvaged = salvage();
        TestClient decider = salvaged.connect();
        decider.publish("q", body("unwanted"), checked.with("x-prepare", "refused"));
        assertThat(decider.queuedCount("waypost.undecided")).isOne();
        Stream.of("new", "old").forEach(id -> decider.control("commit", table("x-prepare", id)));

        assertThat(wreck.report.prepared()).isEqualTo(3);
        assertThat(drain(salvaged, HOST))
                .containsEntry("q", List.of("first", "second", "set aside"))
                .containsEntry("waypost.undecided", List.of());
    }

    @Test
    void prioritiesExpiryAndRememberedIdsAreKept() {
        client.declare("q", table("x-max-priority", 5, "x-dedup-window", 60_000));
        wreck.publish("q", FieldTable.EMPTY, "plain");
        client.publish(Message.of(
                "",
                "q",
                Properties.NONE.with(Property.EXPIRATION, "1000"),
                body("expires").getBytes(UTF_8)));
        client.publish(Message.of(
                "", "q", Properties.NONE.withPriority(3), body("urgent").getBytes(UTF_8)));

        TestBroker salvaged = salvage();
        salvaged.connect().publish(Samples.identified("plain", "q", body("repeat"), FieldTable.EMPTY));
        salvaged.advanceMillis(1000);

        assertThat(drain(salvaged, HOST).get("q")).containsExactly("urgent", "plain");
    }

    @Test
    void aSplitBodyIsKeptWholeOrNotAtAll() {
        client.declare("q");
        String part = "x".repeat(Message.MAX_PART_BYTES - 10);
        for (String name : List.of("kept", "lost")) {
            client.call(new Request.BodyPart(ByteBuffer.wrap((part + name).getBytes(UTF_8))));
            client.call(new Request.BodyPart(ByteBuffer.wrap("end".getBytes(UTF_8))));
            client.publish("q", "");
        }
        wreck.broker.stop();
        wreck.flipIn("xlost");

        assertThat(wreck.salvage().connect().drain("q")).containsExactly(part + "keptend");
        assertThat(wreck.report.losses()).map(Loss::count).containsExactly(1L);
    }

    private TestBroker salvage() {
        wreck.broker.stop();
        TestBroker salvaged = wreck.salvage();
        assertThat(wreck.faults).isEmpty();
        assertThat(wreck.report.caveats()).isEmpty();
        return salvaged;
    }
}

package dev.waypost.salvage;

import static dev.waypost.engine.harness.SimulatedEngine.HOST;
import static dev.waypost.engine.harness.TestMessages.table;
import static dev.waypost.salvage.SalvageFixture.body;
import static dev.waypost.salvage.SalvageFixture.drain;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Request.AckType;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.harness.TestMessages;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A salvaged folder goes on where the former one stopped. */
class SalvageFidelityTest {
    private static final FieldTable KEY = table("x-order-key", "k");

    private final SalvageFixture fixture = new SalvageFixture(SimulatedEngine.TINY, 1);
    private final TestClient client = fixture.client;

    @Test
    void usersTopologyAndPoliciesAreKept() {
        client.declare("q");
        client.declareExchange("x", ExchangeType.TOPIC, FieldTable.EMPTY);
        client.bind("x", "q", "order.*", FieldTable.EMPTY);
        Permission permission = Permission.full("ann", HOST);
        Policy policy = new Policy(HOST, "short", permission.read(), "queues", 0, table("max-length", 1));
        fixture.broker.ask(admin -> admin.policies().save(policy));
        fixture.broker.ask(admin -> admin.accounts().grant(permission));

        SimulatedEngine salvaged = salvage();
        Stream.of("a", "b")
                .forEach(name -> salvaged.connect()
                        .publish(TestMessages.message("x", "order.paid", body(name), FieldTable.EMPTY)));

        assertThat(drain(salvaged, HOST).get("q")).containsExactly("b");
        List<Permission> permissions = salvaged.ask(admin -> admin.accounts().permissions());
        assertThat(permissions).map(Permission::user).containsExactly("ann");
    }

    @Test
    void aRetryKeepsItsTimeItsCountAndItsKey() {
        client.declare("q", table("x-delayed-retry-min", 5000));
        fixture.publish("q", KEY, "first", "second");
        client.consume("q");
        client.settle(client.receive(body("first")).deliveryTag(), AckType.NACK_REQUEUE);

        SimulatedEngine salvaged = salvage();
        TestClient consumer = salvaged.connect();
        consumer.consume("q");
        salvaged.advanceMillis(5000);
        assertThat(consumer.received()).isEmpty();
        salvaged.advanceMillis(1);

        Event.Delivered again = consumer.receive(body("first"));
        assertThat(again.redelivered()).isTrue();
        assertThat(again.message().headers().get("x-delivery-count")).isEqualTo(FieldValue.of(1));
        consumer.settle(again.deliveryTag(), AckType.ACK);
        consumer.receive(body("second"));
    }

    @Test
    void aDeadLetterGoesOnHoldingItsKey() {
        client.declare("q", table("x-delivery-limit", 0, "x-order-on-dead", "block"));
        fixture.publish("q", KEY, "first", "second");
        client.settle(client.get("q").deliveryTag(), AckType.NACK_REQUEUE);

        TestClient consumer = salvage().connect();
        consumer.consume("q");
        assertThat(consumer.received()).isEmpty();
        consumer.settle(consumer.get("q.dead").deliveryTag(), AckType.ACK);
        consumer.receive(body("second"));
    }

    @Test
    void delayedMessagesKeepTheirTimesAndCanStillBeCancelled() {
        client.declare("q");
        fixture.publish("q", table("x-deliver-in", 900_000), "late", "cancelled before", "cancelled after", "last");
        fixture.publish("q", table("x-deliver-in", 100), "early");
        client.control("cancel", table("x-message-id", "cancelled before"));

        SimulatedEngine salvaged = salvage();
        salvaged.connect().control("cancel", table("x-message-id", "cancelled after"));

        assertThat(fixture.report.delayed()).isEqualTo(4);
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
        fixture.publish("q", checked.with("x-prepare", "old").with("x-prepare-timeout", "1"), "set aside");
        IntStream.range(0, 16).forEach(i -> fixture.broker.advanceMillis(2));
        client.drain("checks");
        fixture.publish("q", checked.with("x-prepare", "new"), "first", "second");
        client.control("rollback", table("x-prepare", "refused"));

        SimulatedEngine salvaged = salvage();
        TestClient decider = salvaged.connect();
        decider.publish("q", body("unwanted"), checked.with("x-prepare", "refused"));
        assertThat(decider.queuedCount("waypost.undecided")).isOne();
        Stream.of("new", "old").forEach(id -> decider.control("commit", table("x-prepare", id)));

        assertThat(fixture.report.prepared()).isEqualTo(3);
        assertThat(drain(salvaged, HOST))
                .containsEntry("q", List.of("first", "second", "set aside"))
                .containsEntry("waypost.undecided", List.of());
    }

    @Test
    void aDecisionRemovesACopyThatWasSalvagedInTheSubstituteUndecidedQueue() {
        client.declare("q");
        client.declare("checks");
        client.declare("waypost.undecided", table("x-expires", 600_000));
        fixture.publish("q", table("x-prepare", "old", "x-prepare-check", "checks", "x-prepare-timeout", "1"), "m");
        IntStream.range(0, 16).forEach(i -> fixture.broker.advanceMillis(2));
        client.drain("checks");

        TestClient decider = salvage().connect();
        assertThat(decider.queuedCount("amq.kept.waypost.undecided")).isOne();
        decider.control("commit", table("x-prepare", "old"));

        assertThat(decider.queuedCount("amq.kept.waypost.undecided")).isZero();
    }

    @Test
    void prioritiesExpiryAndRememberedIdsAreKept() {
        client.declare("q", table("x-max-priority", 5, "x-dedup-window", 60_000));
        fixture.publish("q", FieldTable.EMPTY, "plain");
        client.publish(Message.of(
                "",
                "q",
                MessageProperties.NONE.with(MessageProperty.EXPIRATION, "1000"),
                body("expires").getBytes(UTF_8)));
        client.publish(Message.of(
                "", "q", MessageProperties.NONE.withPriority(3), body("urgent").getBytes(UTF_8)));

        SimulatedEngine salvaged = salvage();
        salvaged.connect().publish(TestMessages.messageWithId("plain", "q", body("repeat"), FieldTable.EMPTY));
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
        fixture.broker.stop();
        fixture.flipIn("xlost");

        assertThat(fixture.salvage().connect().drain("q")).containsExactly(part + "keptend");
        assertThat(fixture.report.losses()).map(LostMessages::count).containsExactly(1L);
    }

    private SimulatedEngine salvage() {
        fixture.broker.stop();
        SimulatedEngine salvaged = fixture.salvage();
        assertThat(fixture.faults).isEmpty();
        assertThat(fixture.report.caveats()).isEmpty();
        return salvaged;
    }
}

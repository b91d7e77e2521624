package dev.waypost.engine.feature.policy;

import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.access.NamePattern;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeadQueuePolicyTest {
    private static final FieldTable HARSH =
            table("message-ttl", 1000, "max-length", 1, "expires", 5000, "delivery-limit", 0);

    private final SimulatedEngine broker = SimulatedEngine.started();
    private final TestClient client = broker.connect();

    @BeforeEach
    void declare() {
        client.declare("orders", table("x-delivery-limit", 0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"all", "queues", "classic_queues"})
    void anOrdinaryPolicyLeavesADeadQueueAlone(String applyTo) {
        save(applyTo, HARSH);
        exhaust("one", "two");
        client.settle(client.get("orders.dead").deliveryTag(), Request.AckType.NACK_REQUEUE);
        broker.restart();
        broker.advanceMillis(60_000);

        assertThat(broker.connect().drain("orders.dead")).containsExactly("one", "two");
    }

    @Test
    void anOrdinaryPolicyLeavesWhatHadNoRouteAlone() {
        save("all", HARSH);
        client.publish("nowhere", "one", table("x-deliver-in", 10));
        client.publish("nowhere", "two", table("x-deliver-in", 10));
        broker.advanceMillis(100);
        broker.advanceMillis(60_000);

        assertThat(client.drain("waypost.unroutable")).containsExactly("one", "two");
    }

    @Test
    void aPolicyForDeadQueuesGovernsThoseAndNoOthers() {
        save("dead_queues", table("message-ttl", 1000, "max-length", 1));
        client.declare("mine.dead");
        exhaust("one", "two");
        client.publish("orders", "work");
        client.publish("mine.dead", "mine");
        assertThat(client.queuedCount("orders.dead")).isOne();

        broker.advanceMillis(1000);

        assertThat(client.drain("orders.dead")).isEmpty();
        assertThat(client.drain("orders")).containsExactly("work");
        assertThat(client.drain("mine.dead")).containsExactly("mine");
    }

    @Test
    void aClientsQueueOfThatNameIsOrdinaryUntilTheBrokerPutsALetterInIt() {
        save("queues", table("message-ttl", 1000));
        client.declare("orders.dead");
        broker.restart();
        TestClient next = broker.connect();
        next.publish("orders.dead", "expires");
        broker.advanceMillis(1000);

        next.publish("orders", "letter");
        next.settle(next.get("orders").deliveryTag(), Request.AckType.NACK_REQUEUE);
        broker.crash();
        broker.advanceMillis(60_000);

        assertThat(broker.connect().drain("orders.dead")).containsExactly("letter");
    }

    private void exhaust(String... bodies) {
        for (String body : bodies) {
            client.publish("orders", body);
            client.settle(client.get("orders").deliveryTag(), Request.AckType.NACK_REQUEUE);
        }
    }

    private void save(String applyTo, FieldTable definition) {
        broker.ask(admin -> admin.policies()
                .save(new Policy(SimulatedEngine.HOST, "p", NamePattern.of("pattern", ""), applyTo, 0, definition)));
    }
}

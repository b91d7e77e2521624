package dev.waypost.engine.feature.policy;

import static dev.waypost.engine.harness.TestMessages.message;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.access.NamePattern;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The simulated clock makes one match in sixteen slow, so these policies take many turns to match. */
class PolicySearchTest {
    private final SimulatedEngine broker = SimulatedEngine.started();
    private final TestClient client = broker.connect();
    private final TestClient bystander = broker.connect();

    @Test
    void othersAreServedWhileAQueueIsMatchedAndNeverFindItWithoutItsPolicy() {
        saveManyPolicies("queues", "^q$", table("max-length", 7));

        client.send(List.of(new Request.DeclareQueue(new QueueDeclaration("q", true, false, false, table()))));
        bystander.call(new Request.Publish(message("", "q", "too early", table()), true));

        assertThat(bystander.take(Event.Returned.class)).hasSize(1);
        assertThat(maxLengthOf("q")).isEqualTo(7);
    }

    @Test
    void othersAreServedWhileAnExchangeIsMatchedAndNeverFindItWithoutItsPolicy() {
        client.declare("spare");
        client.bind("amq.fanout", "spare", "", table());
        saveManyPolicies("exchanges", "^x$", table("alternate-exchange", "amq.fanout"));

        client.send(List.of(new Request.DeclareExchange(
                new ExchangeDeclaration("x", ExchangeType.DIRECT, true, false, false, table()))));
        assertThat(bystander.refusalOf(new Request.InspectExchange("x"))).startsWith("404");

        client.publish(message("x", "", "m", table()));
        assertThat(client.drain("spare")).containsExactly("m");
    }

    @Test
    void aServerNamedQueueHasItsPolicyWhenTheDeclarationIsAnswered() {
        saveManyPolicies("queues", "^amq\\.gen", table("max-length", 7));

        Request declare = new Request.DeclareQueue(new QueueDeclaration("", false, true, false, table()));

        assertThat(maxLengthOf(client.call(declare, Event.QueueStatus.class).name()))
                .isEqualTo(7);
    }

    @Test
    void aClientsQueueThatBecomesADeadQueueLosesItsFormerPolicyAtOnce() {
        saveManyPolicies("dead_queues", "dead$", table("max-length", 7));
        broker.ask(admin -> admin.policies().save(policy("drop", "queues", "dead$", 0, table("max-length", 0))));
        client.declare("q.dead");
        client.declare("q", table("x-delivery-limit", 0));
        client.publish("q", "m");

        client.settle(client.get("q").deliveryTag(), Request.AckType.NACK_REQUEUE);

        assertThat(client.drain("q.dead")).containsExactly("m");
        assertThat(maxLengthOf("q.dead")).isEqualTo(7);
    }

    /** Only the lowest has the given pattern. */
    private void saveManyPolicies(String applyTo, String pattern, FieldTable definition) {
        List<Policy> policies = IntStream.range(0, 500)
                .mapToObj(i -> policy("p" + i, applyTo, i == 0 ? pattern : "^other" + i, i, definition))
                .toList();
        broker.ask(admin -> admin.policies().saveAll(SimulatedEngine.HOST, policies));
    }

    private static Policy policy(String name, String applyTo, String pattern, int priority, FieldTable definition) {
        return new Policy(
                SimulatedEngine.HOST, name, NamePattern.of("pattern", pattern), applyTo, priority, definition);
    }

    private long maxLengthOf(String queue) {
        return broker.ask(admin -> admin.views().findQueue(SimulatedEngine.HOST, queue))
                .settings()
                .maxLength();
    }
}

package dev.waypost.engine.feature.deadletter;

import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.access.AccessRight;
import dev.waypost.engine.api.access.NamePattern;
import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Request.AckType;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.definition.PolicyTarget;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.definition.SystemQueues;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A client has declared a temporary queue under the name that the broker would use for a system queue. */
class TakenSystemQueueNameTest extends DeadLetterFixture {
    private final TestClient other = broker.connect();

    @ParameterizedTest
    @CsvSource({"false, true, false", "true, false, true", "false, false, false"})
    void aDeadLetterIsNeitherShownToThatClientNorLostWithItsQueue(
            boolean durable, boolean exclusive, boolean autoDelete) {
        client.declare("q", table("x-delivery-limit", 0));
        takeName(new QueueDeclaration("q.dead", durable, exclusive, autoDelete, table()));

        client.publish("q", "secret");
        client.settle(client.get("q").deliveryTag(), AckType.NACK_REQUEUE);

        assertKeptIn("amq.kept.q.dead");
        QueueView view = broker.ask(admin -> admin.views().findQueue(SimulatedEngine.HOST, "q"));
        assertThat(view.deadQueue()).isEqualTo(new QueueView.DeadQueue("amq.kept.q.dead", 1));
    }

    @Test
    void aDeadLetterOutlivesAQueueOfThatNameWhichExpires() {
        client.declare("q", table("x-delivery-limit", 0));
        other.declare("q.dead", table("x-expires", 1000));

        client.publish("q", "kept");
        client.settle(client.get("q").deliveryTag(), AckType.NACK_REQUEUE);
        broker.advanceMillis(1001);

        QueueView expired = broker.ask(admin -> admin.views().findQueue(SimulatedEngine.HOST, "q.dead"));
        assertThat(expired).isNull();
        assertKeptIn("amq.kept.q.dead");
    }

    @Test
    void aDelayedMessageWithNoRouteIsKeptFromThatClientToo() {
        takeName(new QueueDeclaration("waypost.unroutable", false, true, false, table()));

        client.publish("nowhere", "secret", table("x-deliver-in", 10));
        broker.advanceMillis(11);

        assertKeptIn("amq.kept.waypost.unroutable");
    }

    @Test
    void laterDeadLettersJoinTheSubstituteUntilItIsEmpty() {
        client.declare("q", table("x-delivery-limit", 0));
        takeName(new QueueDeclaration("q.dead", false, true, false, table()));
        failOnce("first");
        other.disconnect();

        failOnce("second");
        assertThat(client.drain("amq.kept.q.dead")).containsExactly("first", "second");
        failOnce("third");
        assertThat(client.drain("q.dead")).containsExactly("third");
    }

    @Test
    void aSubstituteHasThePermissionsAndPoliciesOfTheNameThatItStandsFor() {
        NamePattern orders = NamePattern.of("pattern", "^orders");
        NamePattern reserved = NamePattern.of("pattern", "^amq");
        String substitute = SystemQueues.substituteFor("orders.dead").name();
        Permission permission = new Permission("user", SimulatedEngine.HOST, reserved, reserved, orders);
        Policy policy = new Policy(SimulatedEngine.HOST, "p", orders, "dead_queues", 0, table("max-length", 1));

        assertThat(permission.allows(AccessRight.READ, substitute)).isTrue();
        assertThat(permission.allows(AccessRight.CONFIGURE, substitute)).isFalse();
        assertThat(policy.matches(PolicyTarget.Kind.DEAD_QUEUE, substitute)).isTrue();
    }

    private void failOnce(String body) {
        client.publish("q", body);
        client.settle(client.get("q").deliveryTag(), AckType.NACK_REQUEUE);
    }

    private void takeName(QueueDeclaration queue) {
        other.call(new Request.DeclareQueue(queue), Event.QueueStatus.class);
        other.consume(queue.name());
    }

    private void assertKeptIn(String queue) {
        assertThat(other.received()).isEmpty();
        other.disconnect();
        crash();
        assertThat(client.queuedCount(queue)).isOne();
    }
}

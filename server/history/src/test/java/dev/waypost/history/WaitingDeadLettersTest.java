package dev.waypost.history;

import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.admin.PendingDelay;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.fact.Actor;
import dev.waypost.engine.api.fact.ActorRef;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.history.trace.MessageState;
import org.junit.jupiter.api.Test;

class WaitingDeadLettersTest {
    private final TestHistory fixture = new TestHistory(1 << 20);
    private final TestClient client = fixture.broker.connect();

    @Test
    void aDeadLetterThatIsReleasedBeforeItHasARouteWaitsOnAndArrivesOnce() {
        client.declare("q", table("x-dead-letter-exchange", "amq.fanout", "x-dead-letter-strategy", "at-least-once"));
        client.publish(Message.of("", "q", MessageProperties.NONE.with(MessageProperty.MESSAGE_ID, "m"), new byte[0]));
        client.settle(client.get("q").deliveryTag(), Request.AckType.REJECT);
        assertThat(fixture.ids(null, MessageState.DELAYED)).containsExactly("m");

        PendingDelay waiting = fixture.traceOf("m").delay();
        boolean released = fixture.callMetadata(
                admin -> admin.messages().endDelay(waiting, false, new ActorRef(new Actor("ann", "a test", ""))));
        client.declare("target");
        client.bind("amq.fanout", "target", "", FieldTable.EMPTY);
        fixture.broker.advanceMillis(200_000);

        assertThat(released).isTrue();
        assertThat(client.queuedCount("target")).isOne();
        assertThat(fixture.traceOf("m").state()).isEqualTo(MessageState.DEAD);
    }

    @Test
    void aMessageThatWaitedInATtlQueueIsQueuedAndNotDead() {
        client.declare("work");
        client.declare(
                "wait", table("x-message-ttl", 0, "x-dead-letter-exchange", "", "x-dead-letter-routing-key", "work"));

        client.publish(
                Message.of("", "wait", MessageProperties.NONE.with(MessageProperty.MESSAGE_ID, "m"), new byte[0]));

        assertThat(fixture.traceOf("m").state()).isEqualTo(MessageState.QUEUED);
        assertThat(fixture.ids(null, MessageState.DEAD)).isEmpty();
    }
}

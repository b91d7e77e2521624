package dev.waypost.history;

import static dev.waypost.engine.harness.Samples.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.chronicle.Party;
import dev.waypost.engine.chronicle.Signature;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.delay.Delays;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Properties;
import dev.waypost.engine.message.Property;
import dev.waypost.history.story.State;
import org.junit.jupiter.api.Test;

class WaitingLettersTest {
    private final Archive archive = new Archive(1 << 20);
    private final TestClient client = archive.broker.connect();

    @Test
    void aLetterThatIsReleasedBeforeItHasARouteWaitsOnAndArrivesOnce() {
        client.declare("q", table("x-dead-letter-exchange", "amq.fanout", "x-dead-letter-strategy", "at-least-once"));
        client.publish(Message.of("", "q", Properties.NONE.with(Property.MESSAGE_ID, "m"), new byte[0]));
        client.settle(client.get("q").deliveryTag(), Request.Verdict.REJECT);
        assertThat(archive.ids(null, State.DELAYED)).containsExactly("m");

        Delays.Pending waiting = archive.story("m").delay();
        boolean released = archive.ask(
                office -> office.delays().endEarly(waiting, false, new Signature(new Party("ann", "a test", ""))));
        client.declare("target");
        client.bind("amq.fanout", "target", "", FieldTable.EMPTY);
        archive.broker.advanceMillis(200_000);

        assertThat(released).isTrue();
        assertThat(client.queuedCount("target")).isOne();
        assertThat(archive.story("m").state()).isEqualTo(State.DEAD);
    }

    @Test
    void aMessageThatWaitedInATtlQueueIsQueuedAndNotDead() {
        client.declare("work");
        client.declare(
                "wait", table("x-message-ttl", 0, "x-dead-letter-exchange", "", "x-dead-letter-routing-key", "work"));

        client.publish(Message.of("", "wait", Properties.NONE.with(Property.MESSAGE_ID, "m"), new byte[0]));

        assertThat(archive.story("m").state()).isEqualTo(State.QUEUED);
        assertThat(archive.ids(null, State.DEAD)).isEmpty();
    }
}

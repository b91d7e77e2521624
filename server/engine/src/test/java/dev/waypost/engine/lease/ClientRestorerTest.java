package dev.waypost.engine.lease;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.link.ToNode;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestMessages;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

/** What a new engine keeps of a node's clients. */
class ClientRestorerTest {
    private final SimulatedEngine broker = SimulatedEngine.started();
    private final ScriptedNode node = new ScriptedNode(broker);
    private final long connection = node.connect();

    @Test
    void aChangeOfLeaderKeepsSessionsAndTransientQueues() {
        declareTransientAndExclusiveQueues();

        changeLeader();
        node.send(connection, new Request.InspectQueue("transient"), new Request.InspectQueue("exclusive"));
        broker.runUntilIdle();

        assertThat(node.events(Event.QueueStatus.class))
                .endsWith(new Event.QueueStatus("transient", 1, 0), new Event.QueueStatus("exclusive", 0, 1));
        assertThat(broker.connect().refusalOf(new Request.InspectQueue("exclusive")))
                .startsWith("405");
    }

    @Test
    void aRestartDropsSessionsAndTransientQueues() {
        declareTransientAndExclusiveQueues();

        broker.restart();
        node.attach();

        assertThat(node.messages).last().isEqualTo(new ToNode.Expired());
        assertThat(broker.connect().refusalOf(new Request.InspectQueue("transient")))
                .startsWith("404");
        assertThat(broker.connect().refusalOf(new Request.InspectQueue("exclusive")))
                .startsWith("404");
    }

    @Test
    void aReplayedTransactionLeavesAHalfUploadedBodyToItsOwnMessage() {
        node.send(connection, declare("orders", false, false), new Request.SelectTransactions());
        node.send(connection, publish("orders", "first"), part("sec"));
        broker.runUntilIdle();

        changeLeader();
        node.send(connection, part("ond"), publish("orders", ""), new Request.Commit());
        broker.runUntilIdle();

        assertThat(broker.connect().drain("orders")).containsExactly("first", "second");
    }

    @Test
    void aNewLeaderDeletesTheAutoDeleteQueuesOfAHalfClosedChannel() {
        int queueCount = 1000;
        for (int i = 0; i < queueCount; i++) {
            node.send(connection, declare("q" + i, false, true), consume("q" + i));
        }
        broker.runUntilIdle();
        int answerCount = node.events(Event.Done.class).size();
        long address = broker.store().journal().endAddress();

        broker.nanoClock().overloadFor(Integer.MAX_VALUE);
        node.send(connection, new Request.CloseChannel());
        while (broker.store().journal().endAddress() == address) {
            broker.step();
        }
        broker.changeLeader();
        assertThat(node.events(Event.Done.class))
                .as("the close was still a job")
                .hasSize(answerCount);
        node.attach();

        assertThat(node.events(Event.Done.class)).hasSize(answerCount + 1);
        assertThat(broker.connect().refusalOf(new Request.InspectQueue("q" + (queueCount - 1))))
                .startsWith("404");
    }

    private void changeLeader() {
        broker.changeLeader();
        node.attach();
    }

    private void declareTransientAndExclusiveQueues() {
        node.send(connection, declare("transient", false, false), publish("transient", "kept"));
        node.send(connection, declare("exclusive", true, false), consume("exclusive"));
        broker.runUntilIdle();
    }

    private static Request declare(String name, boolean exclusive, boolean autoDelete) {
        return new Request.DeclareQueue(new QueueDeclaration(name, false, exclusive, autoDelete, FieldTable.EMPTY));
    }

    private static Request consume(String queue) {
        return new Request.Consume(queue, queue, false, false, FieldTable.EMPTY);
    }

    private static Request publish(String queue, String body) {
        return new Request.Publish(TestMessages.message("", queue, body, FieldTable.EMPTY), false);
    }

    private static Request part(String text) {
        return new Request.BodyPart(ByteBuffer.wrap(text.getBytes(UTF_8)));
    }
}

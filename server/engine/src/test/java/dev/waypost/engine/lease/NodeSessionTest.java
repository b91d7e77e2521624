package dev.waypost.engine.lease;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.link.ToLeader;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.session.DirectReplies;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.checkpoint.Retention;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What the leader spends on a node, or on one of its clients, that does not read. */
class NodeSessionTest {
    private static final int BODY_BYTES = 100 << 10;
    private static final int MIB = 1 << 20;

    private final SimulatedEngine broker = started();
    private final TestClient publisher = broker.connect();
    private final ScriptedNode node = new ScriptedNode(broker);

    @Test
    void aConsumerGetsOneMessageBeyondItsCreditAtMost() {
        long connection = consume("orders");
        publish("orders", 10);
        assertThat(deliveredCount()).isZero();

        node.tell(new ToLeader.Credit(connection, 3 * BODY_BYTES - 1000));
        broker.runUntilIdle();

        assertThat(deliveredCount()).isEqualTo(3);
    }

    @Test
    void consumersGetNoMoreThanTheWindowUntilTheirNodeAcknowledges() {
        node.tell(new ToLeader.Credit(consume("orders"), Integer.MAX_VALUE));

        publish("orders", 120);
        assertThat(deliveredCount() * BODY_BYTES).isBetween(7 * MIB, 8 * MIB + BODY_BYTES);
        node.acknowledge();

        assertThat(deliveredCount()).isEqualTo(120);
    }

    @Test
    void directRepliesBeyondTheLinksLimitWaitInTheJournal() {
        long connection = consume(DirectReplies.QUEUE);
        publisher.declare("requests");
        MessageProperties replyTo = MessageProperties.NONE.with(MessageProperty.REPLY_TO, DirectReplies.QUEUE);
        node.send(connection, new Request.Publish(Message.of("", "requests", replyTo, new byte[0]), false));
        broker.runUntilIdle();

        publish(publisher.get("requests").message().properties().text(MessageProperty.REPLY_TO), 220);
        assertThat(deliveredCount() * BODY_BYTES).isBetween(15 * MIB, 16 * MIB);
        node.acknowledge();
        assertThat(deliveredCount() * BODY_BYTES).isBetween(19 * MIB, 20 * MIB + BODY_BYTES);
        node.acknowledge();

        assertThat(node.events(Event.Delivered.class))
                .map(delivered -> delivered.message().inlineBody().getInt())
                .isEqualTo(IntStream.range(0, 220).boxed().toList());
    }

    @Test
    void aGetThatWaitsForCreditRecordsNothing() {
        publisher.declare("orders");
        node.send(node.connect(), new Request.Get("orders", false));
        broker.runUntilIdle();
        long address = broker.store().journal().endAddress();

        // Any task starts a round, which retries the get.
        broker.onEngine(engine -> {});
        broker.advanceMillis(100);

        assertThat(broker.store().journal().endAddress()).isEqualTo(address);
    }

    @Test
    void aLoginThatIsOvertakenByTheEndOfItsLeaseLeavesNoConnection() {
        publisher.declare("orders");
        publisher.disconnect();
        broker.onEngine(engine -> {
            List<Command> commands = List.of(
                    new Command(0, 1, true, SimulatedEngine.LOGIN),
                    new Command(1, 1, true, new Request.OpenChannel()),
                    new Command(1, 1, true, new Request.Get("orders", false)));
            engine.receive(node.link(), List.of(new ToLeader.Requests(1, 0, commands, 0), new ToLeader.Leave()));
        });
        broker.runUntilIdle();

        assertThat(broker.ask(admin -> admin.views().connections()).get()).isEmpty();
    }

    private static SimulatedEngine started() {
        SimulatedEngine broker = SimulatedEngine.onEmptyDisk(StoreSettings.withRetention(new Retention(0, 0)), 0);
        broker.start();
        return broker;
    }

    private long consume(String queue) {
        publisher.declare(queue);
        long connection = node.connect();
        node.send(connection, new Request.Consume(queue, queue, true, false, FieldTable.EMPTY));
        broker.runUntilIdle();
        return connection;
    }

    /** Each body begins with its number. */
    private void publish(String routingKey, int count) {
        for (int i = 0; i < count; i++) {
            byte[] body = ByteBuffer.allocate(BODY_BYTES).putInt(i).array();
            publisher.publish(Message.of("", routingKey, MessageProperties.NONE, body));
        }
    }

    private int deliveredCount() {
        return node.events(Event.Delivered.class).size();
    }
}

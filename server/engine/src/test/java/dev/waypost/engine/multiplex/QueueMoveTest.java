package dev.waypost.engine.multiplex;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.harness.SimulatedShards;
import dev.waypost.engine.harness.TestClient;
import java.util.List;
import org.junit.jupiter.api.Test;

class QueueMoveTest {
    @Test
    void nothingIsCopiedWhileTheDiskIsLow() {
        SimulatedShards node = SimulatedShards.started(2);
        TestClient client = node.connect();
        client.declare("q");
        client.publish("q", "first");
        client.publish("q", "second");

        node.setDiskShortfall(1);
        node.move("q", 1);
        assertThat(node.shardOf("q")).isZero();
        assertThat(node.leftovers()).isEmpty();
        client.settle(client.get("q").deliveryTag(), Request.AckType.ACK);

        node.setDiskShortfall(0);
        node.advanceMillis(1001);
        assertThat(node.shardOf("q")).isEqualTo(1);
        assertThat(client.drain("q")).containsExactly("second");
    }

    @Test
    void aQueueThatIsDeletedAtAnyStepOfItsMoveLeavesNothingAndLetsTheNextOneMove() {
        boolean isMoving = true;
        for (int steps = 0; isMoving; steps += 3) {
            SimulatedShards node = SimulatedShards.started(2);
            TestClient client = node.connect();
            List.of("other", "q").forEach(client::declare);
            client.publish("q", "m");
            client.publish("other", "kept");
            node.beginMove("q", 0);
            node.beginMove("other", 1);
            for (int i = 0; i < steps && isMoving; i++) {
                isMoving = node.step();
            }

            client.send(List.of(new Request.Publish(Message.of("", "q", MessageProperties.NONE, new byte[1]), false)));
            node.connect().call(new Request.DeleteQueue("q", false, false), Event.Removed.class);

            assertThat(node.movingQueues()).as("after %d steps", steps).isEmpty();
            assertThat(node.leftovers()).as("after %d steps", steps).isEmpty();
            assertThat(client.drain("other")).containsExactly("kept");
        }
    }

    @Test
    void aConsumerThatIsLostAtAnyStepOfAMoveHoldsTheQueueUpForHalfASecondAtMost() {
        boolean isMoving = true;
        for (int steps = 0; isMoving; steps++) {
            SimulatedShards node = SimulatedShards.started(2);
            TestClient other = node.connect();
            other.declare("q");
            other.publish("q", "m");
            TestClient consumer = node.connect();
            consumer.consume("q");
            node.beginMove("q", 1);
            for (int i = 0; i < steps && isMoving; i++) {
                isMoving = node.step();
            }

            consumer.loseConnection();
            node.advanceMillis(501);

            assertThat(other.drain("q")).as("after %d steps", steps).containsExactly("m");
            assertThat(node.movingQueues()).isEmpty();
        }
    }
}

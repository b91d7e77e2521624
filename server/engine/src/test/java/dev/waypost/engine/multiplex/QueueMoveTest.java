package dev.waypost.engine.multiplex;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.harness.SimulatedShards;
import dev.waypost.engine.harness.TestClient;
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

package dev.waypost.salvage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.SimulatedShards;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.salvage.check.CheckedFolder;
import dev.waypost.store.simulated.SimulatedDisk;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A queue with a delivery that is not acked, a returned message and a backlog moves from shard 0 to shard 1. The backlog is so long that some is copied before the switch. */
class SalvageMoveTest {
    private static final List<String> BODIES =
            IntStream.range(0, 1100).mapToObj(i -> "m" + i).toList();

    @Test
    void aPowerCutInEachPhaseOfAMoveLeavesEachMessageOnce() {
        int cutsWithCaveat = 0;
        boolean isMoving = true;
        for (int steps = 0; isMoving; steps += 17) {
            SimulatedShards node = withMoveBegun();
            for (int i = 0; i < steps && isMoving; i++) {
                isMoving = node.step();
            }
            node.takeDown(true);

            SimulatedDisk target = new SimulatedDisk(1);
            SalvageReport report = salvage(node, target);
            SimulatedEngine salvaged = new SimulatedEngine(target, SimulatedEngine.TINY, 1, node.nowMillis());
            salvaged.start();
            List<String> found = salvaged.connect().drain("q");

            assertThat(found).as("after %d steps", steps).containsExactlyInAnyOrderElementsOf(BODIES);
            if (report.caveats().stream().anyMatch(caveat -> caveat.contains("changing its shard"))) {
                cutsWithCaveat++;
            } else {
                assertThat(found).as("after %d steps", steps).isEqualTo(BODIES);
            }
        }
        assertThat(cutsWithCaveat).isPositive();
    }

    private static SimulatedShards withMoveBegun() {
        SimulatedShards node = SimulatedShards.started(2);
        TestClient client = node.connect();
        client.declare("q");
        BODIES.forEach(body -> client.publish("q", body));
        client.get("q");
        client.settle(client.get("q").deliveryTag(), Request.AckType.NACK_REQUEUE);
        node.beginMove("q", 1);
        return node;
    }

    private static SalvageReport salvage(SimulatedShards node, SimulatedDisk target) {
        try (CheckedFolder first = new CheckedFolder(node.diskOf(0), bytes -> {});
                CheckedFolder second = new CheckedFolder(node.diskOf(1), bytes -> {});
                Salvage salvage = new Salvage(first, new SimulatedDisk(2), new SplittableRandom(2), node.nowMillis())) {
            salvage.addShard(1, second, new SimulatedDisk(3));
            return salvage.writeTo(target);
        }
    }
}

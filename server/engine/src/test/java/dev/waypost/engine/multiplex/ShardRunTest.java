package dev.waypost.engine.multiplex;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.simulation.SimulationCoverage;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** For a long run, set {@code -Dsimulation.runs}, and {@code -Dsimulation.seed} for the first seed. */
class ShardRunTest {
    private static final int USUAL_RUNS = 40;

    @Test
    @Timeout(value = 30, unit = TimeUnit.DAYS)
    void whatCrossesShardsArrivesOnceAndATransactionWholeOrNotAtAll() {
        long firstSeed = Long.getLong("simulation.seed", 1);
        int runs = Integer.getInteger("simulation.runs", USUAL_RUNS);
        SimulationCoverage coverage = new SimulationCoverage();

        for (int run = 0; run < runs; run++) {
            new ShardRun(firstSeed + run, coverage).run();
        }

        System.out.println(runs + " runs on shards: " + coverage.counts());
        if (runs >= USUAL_RUNS) {
            assertThat(coverage.counts())
                    .containsKeys(
                            "forward lost", "shard added", "outage with publishes in flight", "outage during a move")
                    .containsKeys("commit in doubt took effect", "commit in doubt did not");
        }
    }

    @Test
    @Timeout(value = 30, unit = TimeUnit.DAYS)
    void aBusyQueueKeepsEveryPromiseWhileItMoves() {
        long firstSeed = Long.getLong("simulation.seed", 1);
        int runs = Integer.getInteger("simulation.runs", USUAL_RUNS);
        SimulationCoverage coverage = new SimulationCoverage();

        for (int run = 0; run < runs; run++) {
            new MoveRun(firstSeed + run, coverage).run();
        }

        System.out.println(runs + " runs with moves: " + coverage.counts());
        if (runs >= USUAL_RUNS) {
            assertThat(coverage.counts())
                    .containsKeys(
                            "outage during a move",
                            "ack during a move",
                            "failure during a move",
                            "dead letter held a key");
        }
    }
}

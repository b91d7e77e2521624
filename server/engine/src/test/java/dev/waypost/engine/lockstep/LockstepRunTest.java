package dev.waypost.engine.lockstep;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.SimulatedShards;
import dev.waypost.engine.simulation.SimulationCoverage;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** For a long run, set {@code -Dsimulation.runs}, and {@code -Dsimulation.seed} for the first seed. */
class LockstepRunTest {
    private static final int USUAL_RUNS = 40;

    @Test
    @Timeout(value = 30, unit = TimeUnit.DAYS)
    void everyDeliveryPromiseHoldsWithAllFeaturesTogether() {
        long firstSeed = Long.getLong("simulation.seed", 1);
        int runs = Integer.getInteger("simulation.runs", USUAL_RUNS);
        SimulationCoverage coverage = new SimulationCoverage();

        for (int run = 0; run < runs; run++) {
            new LockstepRun(firstSeed + run, coverage, SimulatedEngine::onEmptyDisk).run();
        }

        System.out.println(runs + " runs in lockstep: " + coverage.counts());
        if (runs >= USUAL_RUNS) {
            assertThat(coverage.counts())
                    .containsKeys("delayed fan-out", "delay committed", "delay cancelled", "filtered by tags")
                    .containsKeys("expired in back-off", "expired behind its key", "expired while out")
                    .containsKeys("failure by NACK", "failure by REJECT", "failure by LOST", "failure by TIMEOUT")
                    .containsKeys("limit reached in RETRYING", "limit reached in BLOCKING", "limit reached in UNIQUE")
                    .containsKeys(
                            "back-off over", "keyed retry", "blocked by a dead letter", "key freed by its dead letter")
                    .containsKeys("several committed", "delayed from its commit", "committed after being set aside")
                    .containsKeys("prepared after its commit", "prepared after its rollback")
                    .containsKeys("x-delay routed", "due without a route", "due without its exchange", "lease ended")
                    .containsKeys("auto-deleted", "auto-delete queue outlived its broker")
                    .containsKeys("decided again", "decision contradicted")
                    .containsKeys("repeat", "delayed repeat", "id used after its window", "throttled")
                    .containsKeys(
                            "get", "get without ack", "receipt", "consumer timed out", "late verdict", "clock set back")
                    .containsKeys("outage before a step", "outage after a step", "outage as time passes", "clean stop")
                    .containsKeys("checkpoint", "segment packed", "segment deleted", "cold read", "packed read");
        }
    }

    @Test
    @Timeout(value = 30, unit = TimeUnit.DAYS)
    void everyDeliveryPromiseHoldsOnThreeShardsThatLoseWhatTheySendEachOther() {
        long firstSeed = Long.getLong("simulation.seed", 1);
        int runs = Integer.getInteger("simulation.runs", USUAL_RUNS / 2);
        SimulationCoverage coverage = new SimulationCoverage();

        for (int run = 0; run < runs; run++) {
            new LockstepRun(firstSeed + run, coverage, (settings, seed) -> {
                        SimulatedShards shards = new SimulatedShards(3, settings, seed);
                        shards.loseForwardsOneIn(10);
                        return shards;
                    })
                    .run();
        }

        System.out.println(runs + " runs in lockstep on shards: " + coverage.counts());
        if (runs >= USUAL_RUNS / 2) {
            assertThat(coverage.counts())
                    .containsKeys("delayed fan-out", "delay cancelled", "several committed", "auto-deleted", "receipt")
                    .containsKeys("blocked by a dead letter", "key freed by its dead letter", "due without a route");
        }
    }

    @Test
    void aSeedFixesTheWholeRun() {
        SimulationCoverage first = new SimulationCoverage();
        SimulationCoverage second = new SimulationCoverage();

        new LockstepRun(7, first, SimulatedEngine::onEmptyDisk).run();
        new LockstepRun(7, second, SimulatedEngine::onEmptyDisk).run();

        assertThat(second.counts()).isNotEmpty().isEqualTo(first.counts());
    }
}

package dev.waypost.cluster.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.harness.SimulatedDeployment;
import dev.waypost.engine.lockstep.LockstepRun;
import dev.waypost.engine.simulation.Simulation;
import dev.waypost.engine.simulation.SimulationCoverage;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** For a long run, set {@code -Dsimulation.runs}, and {@code -Dsimulation.seed} for the first seed. */
class ClusterSimulationTest {
    private static final int USUAL_RUNS = 3;
    private static final int RUNS_THAT_MEET_EVERY_FAULT = 30;
    private static final int RUNS = Integer.getInteger("simulation.runs", USUAL_RUNS);
    private static final long FIRST_SEED = Long.getLong("simulation.seed", 1);

    @Test
    @Timeout(value = 30, unit = TimeUnit.DAYS)
    void everyInvariantHoldsThroughFailovers() {
        SimulationCoverage coverage = new SimulationCoverage();

        for (int run = 0; run < RUNS; run++) {
            new Simulation(FIRST_SEED + run, coverage, clusters(coverage)).run();
        }

        System.out.println(RUNS + " simulated runs of a cluster: " + coverage.counts());
        assertReached(coverage, "Confirmed", "redelivery", "SplitBodySent", "continued batch", "packed read");
    }

    @Test
    @Timeout(value = 30, unit = TimeUnit.DAYS)
    void everyDeliveryPromiseHoldsThroughFailovers() {
        SimulationCoverage coverage = new SimulationCoverage();

        for (int run = 0; run < RUNS; run++) {
            new LockstepRun(FIRST_SEED + run, coverage, clusters(coverage)).run();
        }

        System.out.println(RUNS + " runs of a cluster in lockstep: " + coverage.counts());
        assertReached(coverage, "delayed fan-out", "back-off over", "keyed retry", "repeat", "decision contradicted");
    }

    @Test
    void aSeedFixesTheWholeRun() {
        SimulationCoverage first = new SimulationCoverage();
        SimulationCoverage second = new SimulationCoverage();

        new LockstepRun(7, first, clusters(first)).run();
        new LockstepRun(7, second, clusters(second)).run();

        assertThat(second.counts()).isNotEmpty().isEqualTo(first.counts());
    }

    private static SimulatedDeployment.Factory clusters(SimulationCoverage coverage) {
        return (settings, seed) -> new SimulatedCluster(settings, seed, coverage);
    }

    private static void assertReached(SimulationCoverage coverage, String... ofTheWorkload) {
        if (RUNS >= USUAL_RUNS) {
            assertThat(coverage.counts())
                    .containsKeys(ofTheWorkload)
                    .containsKeys("applied facts never committed", "log truncated", "outputs without an entry")
                    .containsKeys("follower failed at its disk", "restarted with a tail")
                    .containsKeys("own file kept in a copy", "promoted after a checkpoint");
        }
        if (RUNS >= RUNS_THAT_MEET_EVERY_FAULT) {
            assertThat(coverage.counts())
                    .containsKeys("deposed within a unit", "deposed within a checkpoint", "two leaders at once")
                    .containsKeys("proposal lost", "emptied entry sent", "committed unheard")
                    .containsKeys("leader failed at its disk", "power cut of all", "copy with an earlier mark")
                    .containsKeys("promoted after a copy", "promoted after packing");
        }
    }
}

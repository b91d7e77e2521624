package dev.waypost.cluster.simulation;

import static org.assertj.core.api.Assertions.assertThat;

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

    /** These clients are inside the leader's broker, so they are lost with it and their last requests are in doubt. */
    @Test
    @Timeout(value = 30, unit = TimeUnit.DAYS)
    void everyInvariantHoldsThroughFailovers() {
        SimulationCoverage coverage = new SimulationCoverage();

        for (int run = 0; run < RUNS; run++) {
            new Simulation(
                            FIRST_SEED + run,
                            coverage,
                            (settings, seed) -> new SimulatedCluster(settings, seed, coverage))
                    .run();
        }

        System.out.println(RUNS + " simulated runs of a cluster: " + coverage.counts());
        assertLogFaultsReached(coverage);
    }

    @Test
    @Timeout(value = 30, unit = TimeUnit.DAYS)
    void theExactModelNoticesNoChangeOfLeader() {
        SimulationCoverage coverage = new SimulationCoverage();

        for (int run = 0; run < RUNS; run++) {
            new LockstepRun(
                            FIRST_SEED + run,
                            coverage,
                            (settings, seed) -> new LayeredCluster(settings, seed, coverage))
                    .run();
        }

        System.out.println(RUNS + " runs of a cluster in lockstep: " + coverage.counts());
        if (RUNS >= USUAL_RUNS) {
            assertThat(coverage.counts())
                    .containsKeys("delayed fan-out", "back-off over", "keyed retry", "repeat", "receipt")
                    .containsKeys("inherited DELIVERY_HELD", "inherited TRANSACTION_STEP_ADDED", "resent Delivered")
                    .containsKeys("promoted after a checkpoint", "promoted after packing", "restart");
        }
    }

    @Test
    @Timeout(value = 30, unit = TimeUnit.DAYS)
    void clientsOnlyPause() {
        SimulationCoverage coverage = new SimulationCoverage();

        for (int run = 0; run < RUNS; run++) {
            new SurvivorRun(FIRST_SEED + run, coverage).run();
        }

        System.out.println(RUNS + " runs of clients that never reconnect: " + coverage.counts());
        if (RUNS >= USUAL_RUNS) {
            assertThat(coverage.counts())
                    .containsKeys("handed over", "applied facts never committed", "two leaders at once")
                    .containsKeys("link reset", "link delayed", "frame lost", "frame on a replaced link")
                    .containsKeys("inherited a half-sent body", "inherited a half-uploaded body")
                    .containsKeys("inherited TRANSACTION_STEP_ADDED", "inherited QUEUE_RESERVED")
                    .containsKeys("resent Delivered", "resent Confirmed", "single-active consumer changed")
                    .containsKeys("lease ran out", "checked without a lost node", "promoted after packing");
        }
        if (RUNS >= RUNS_THAT_MEET_EVERY_FAULT) {
            assertThat(coverage.counts())
                    .containsKeys("leader paused: FROZEN", "leader paused: CUT_OFF", "leader paused: CUT_OFF_INBOUND")
                    .containsKeys("leader lost: FROZEN", "leader lost: CUT_OFF_OUTBOUND", "leader lost: DOWN")
                    .containsKeys("inherited a half-closed channel", "inherited a half-ended lease")
                    .containsKeys("inherited a cancelled active consumer", "deposed within a checkpoint")
                    .containsKeys("link ended within a resend", "link overtaken by its successor")
                    .containsKeys("resent Got", "resent Returned");
        }
    }

    @Test
    void aSeedFixesTheWholeRun() {
        SimulationCoverage first = new SimulationCoverage();
        SimulationCoverage second = new SimulationCoverage();

        new SurvivorRun(7, first).run();
        new SurvivorRun(7, second).run();

        assertThat(second.counts()).isNotEmpty().isEqualTo(first.counts());
    }

    private static void assertLogFaultsReached(SimulationCoverage coverage) {
        if (RUNS >= USUAL_RUNS) {
            assertThat(coverage.counts())
                    .containsKeys("Confirmed", "redelivery", "SplitBodySent", "continued batch", "packed read")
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

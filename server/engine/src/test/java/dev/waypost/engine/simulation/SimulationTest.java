package dev.waypost.engine.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.store.StoreSettings;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** For a long run, set {@code -Dsimulation.runs}, and {@code -Dsimulation.seed} for the first seed. */
class SimulationTest {
    private static final int USUAL_RUNS = 100;

    @Test
    @Timeout(value = 30, unit = TimeUnit.DAYS)
    void everyInvariantHoldsThroughCrashes() {
        long firstSeed = Long.getLong("simulation.seed", 1);
        int runs = Integer.getInteger("simulation.runs", USUAL_RUNS);
        SimulationCoverage coverage = new SimulationCoverage();

        for (int run = 0; run < runs; run++) {
            new Simulation(firstSeed + run, coverage, SimulatedEngine::onEmptyDisk).run();
        }

        System.out.println(runs + " simulated runs: " + coverage.counts());
        if (runs >= USUAL_RUNS) {
            assertThat(coverage.counts())
                    // A page is read back only after its entries have been evicted, or after a restart.
                    .containsKeys("segment roll", "continued batch", "page spill", "page read", "cold read")
                    .containsKeys(
                            "checkpoint", "segment deleted", "segment packed", "packed read", "packed segment deleted")
                    .containsKeys("outage", "outage during recovery", "clean stop", "torn end", "full replay")
                    .containsKeys("commit in doubt", "dead letter", "redelivery", "Confirmed", "Nacked", "Returned")
                    .containsKeys("SplitBodySent", "Drained", "PurgeQueue", "DeleteQueue", "Rollback", "Recover");
        }
    }

    @Test
    void aSeedFixesTheWholeRun() {
        SimulationCoverage first = new SimulationCoverage();
        SimulationCoverage second = new SimulationCoverage();

        new Simulation(7, first, SimulatedEngine::onEmptyDisk).run();
        new Simulation(7, second, SimulatedEngine::onEmptyDisk).run();

        assertThat(second.counts()).isNotEmpty().isEqualTo(first.counts());
    }

    @Test
    void aDiskThatIgnoresTheJournalsSyncIsCaughtLosingConfirmedMessages() {
        // Such a disk may also leave damage at which recovery refuses to start, so it takes several seeds.
        Stream<String> failures = LongStream.range(1, 200).mapToObj(SimulationTest::failureWithoutSync);

        assertThat(failures.filter(failure ->
                                failure.contains("\"nothing confirmed is lost\"") && failure.contains(": missing"))
                        .findFirst())
                .hasValueSatisfying(
                        failure -> assertThat(failure).startsWith("seed ").contains("-Dsimulation.seed="));
    }

    private static String failureWithoutSync(long seed) {
        Simulation simulation = new Simulation(seed, new SimulationCoverage(), (settings, brokerSeed) -> {
            // With a checkpoint, a second segment or a synced mark, recovery would notice, and refuse to start.
            SimulatedEngine broker =
                    SimulatedEngine.onEmptyDisk(StoreSettings.withRetention(settings.retention()), brokerSeed);
            broker.neverMarkSynced();
            broker.disk().ignoreSyncOf(file -> file.endsWith(".log"));
            return broker;
        });
        try {
            simulation.run();
            return "";
        } catch (AssertionError failure) {
            return failure.getMessage();
        }
    }
}

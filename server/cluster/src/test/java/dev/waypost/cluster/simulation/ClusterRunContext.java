package dev.waypost.cluster.simulation;

import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.SimulatedNanoClock;
import dev.waypost.engine.simulation.SimulationCoverage;
import dev.waypost.store.StoreSettings;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** What all parts of one run share: the random generator, the clock and the sizes. */
final class ClusterRunContext {
    final RandomGenerator random;
    final SimulatedNanoClock nanoClock;
    final StoreSettings settings;
    final SimulationCoverage coverage;
    final int entryBytes;
    final int keptEntries;

    long nowMillis = SimulatedEngine.START_MILLIS;

    ClusterRunContext(StoreSettings settings, long seed, SimulationCoverage coverage) {
        this.random = new SplittableRandom(seed);
        this.nanoClock = new SimulatedNanoClock(random.nextLong());
        this.settings = settings;
        this.coverage = coverage;
        this.entryBytes = 128 << random.nextInt(8);
        this.keptEntries = 4 << random.nextInt(6);
    }

    boolean oneIn(int odds) {
        return random.nextInt(odds) == 0;
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    void count(String name) {
        coverage.countIf(true, name);
    }
}

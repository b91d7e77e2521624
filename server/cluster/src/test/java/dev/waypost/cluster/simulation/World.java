package dev.waypost.cluster.simulation;

import dev.waypost.engine.harness.TestBroker;
import dev.waypost.engine.harness.TurnClock;
import dev.waypost.engine.simulation.Coverage;
import dev.waypost.store.StoreSettings;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** What all parts of one run share: the random generator, the clock and the sizes. */
final class World {
    final RandomGenerator random;
    final TurnClock turnClock;
    final StoreSettings settings;
    final Coverage coverage;
    final int pieceBytes;
    final int entriesPerMark;

    long nowMillis = TestBroker.START_MILLIS;

    World(StoreSettings settings, long seed, Coverage coverage) {
        this.random = new SplittableRandom(seed);
        this.turnClock = new TurnClock(random.nextLong());
        this.settings = settings;
        this.coverage = coverage;
        this.pieceBytes = 128 << random.nextInt(6);
        this.entriesPerMark = 4 << random.nextInt(6);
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

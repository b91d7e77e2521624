package dev.waypost.engine.harness;

import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;

/** Times the engine's turns. Some turns end after a request or two, as on a busy machine; most do not. */
public final class SimulatedNanoClock implements LongSupplier {
    private final RandomGenerator pauses;
    private long nanos;
    private boolean isBusy = true;
    private int overloadedReadings;

    public SimulatedNanoClock(long seed) {
        this.pauses = new SplittableRandom(seed);
    }

    /** While not busy, a small submission is handled in one round, and so is durable whole or not at all. */
    public void setBusy(boolean busy) {
        isBusy = busy;
    }

    /** For so many readings, every turn overruns its round, so a job takes as many rounds as it can. */
    public void overloadFor(int readings) {
        overloadedReadings = readings;
    }

    @Override
    public long getAsLong() {
        nanos += isBusy && pauses.nextInt(16) == 0 ? pauses.nextInt(10_000_000) : 1000;
        if (overloadedReadings > 0) {
            overloadedReadings--;
            nanos += 10_000_000;
        }
        return nanos;
    }
}

package dev.waypost.bench.scale;

import dev.waypost.bench.BrokerProcess;
import dev.waypost.bench.Stopwatch;

/** Times a piece of work, and prints what each unit of it took. To see how cost grows, compare runs of two sizes. */
final class UnitCost {
    interface Work {
        void run() throws Exception;
    }

    interface Step {
        void run(int number) throws Exception;
    }

    private UnitCost() {}

    static void measureEach(BrokerProcess broker, String title, int units, Step step) throws Exception {
        measure(broker, title, units, () -> {
            for (int number = 0; number < units; number++) {
                step.run(number);
            }
        });
    }

    static void measure(BrokerProcess broker, String title, long units, Work work) throws Exception {
        double cpuBefore = broker.gauges().cpuSeconds();
        Stopwatch stopwatch = new Stopwatch();
        work.run();
        double seconds = stopwatch.seconds();
        double cpuSeconds = broker.gauges().cpuSeconds() - cpuBefore;
        System.out.printf(
                "%s: %,d in %.1f s; each %,.1f us, and %,.1f us of the broker's CPU%n",
                title, units, seconds, 1e6 * seconds / units, 1e6 * cpuSeconds / units);
    }
}

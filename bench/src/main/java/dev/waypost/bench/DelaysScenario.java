package dev.waypost.bench;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows that delayed messages need neither heap nor restart time, come on time, and stall nothing else. */
@Command(
        name = "delays",
        description = "Delays messages over a year, kills the broker, then times a steady flow and a burst.")
final class DelaysScenario implements Callable<Integer> {
    private static final String WAITING = "waiting";
    /** Longer than any run, so that a message in that queue is an early one. */
    private static final long SHORTEST_WAIT_MILLIS = Duration.ofHours(1).toMillis();

    private static final long YEAR_MILLIS = Duration.ofDays(365).toMillis();
    private static final int SHORT_DELAYS = 1_000;
    private static final int WARM_UP_SECONDS = 5;
    private static final long QUIET_MILLIS = 3_000;
    /** A probe sent just before the burst is delayed by it, and must not count towards the quiet time. */
    private static final long QUIET_MARGIN_MILLIS = 200;
    /** Publishing ahead may be this much slower than the first fill was. */
    private static final double PUBLISHING_SLACK = 1.6;

    @Mixin
    BrokerOptions options = new BrokerOptions();

    @Option(names = "--messages", description = "How many wait, spread over a year.")
    int messages = 10_000_000;

    @Option(names = "--due-per-second", description = "The rate of the steady flow.")
    int duePerSecond = 5_000;

    @Option(names = "--steady-seconds", description = "How long it is measured, after a warm-up.")
    int steadySeconds = 15;

    @Option(names = "--burst", description = "How many fall due in one instant.")
    int burst = 1_000_000;

    private double publishMillisEach;

    @Override
    public Integer call() throws Exception {
        try (BrokerProcess broker = options.newBroker()) {
            broker.start();
            fillYear(broker);
            crash(broker);
            measureSteadyFlow(broker);
            measureBurst(broker);
            QueueLength.expect(broker.channelTo(WAITING), WAITING, 0);
        }
        return ExitCode.OK;
    }

    private void fillYear(BrokerProcess broker) throws Exception {
        long nowMillis = System.currentTimeMillis();
        Stopwatch filling = new Stopwatch();
        new DelayedBatch(
                        WAITING,
                        messages,
                        number -> nowMillis + new SplittableRandom(number).nextLong(SHORTEST_WAIT_MILLIS, YEAR_MILLIS))
                .publish(broker);
        publishMillisEach = filling.seconds() * 1000 / messages;
        System.out.println("delayed over a year: " + filling.rateOf(messages));
    }

    /**
     * A client cannot count the year's delayed messages, so a few with short delays show that delays survive the kill.
     */
    private void crash(BrokerProcess broker) throws Exception {
        long firstDueMillis = dueAfterPublishing(SHORT_DELAYS);
        DelayedBatch shortDelays = new DelayedBatch("witness", SHORT_DELAYS, number -> firstDueMillis + number);
        shortDelays.publish(broker);
        broker.crashAndRestart();
        shortDelays.receive(broker);
        System.out.printf("%,d short delays from before the kill: all arrived, none early%n", SHORT_DELAYS);
    }

    private void measureSteadyFlow(BrokerProcess broker) throws Exception {
        int warmUp = duePerSecond * WARM_UP_SECONDS;
        int total = warmUp + duePerSecond * steadySeconds;
        long firstDueMillis = dueAfterPublishing(total);
        DelayedBatch flow = new DelayedBatch("steady", total, number -> firstDueMillis + number * 1000 / duePerSecond);
        flow.publish(broker);
        warnIfPast(firstDueMillis);
        double[] latenessMillis = flow.receive(broker);
        System.out.printf(
                "lateness at %,d a second: %s%n",
                duePerSecond, Percentiles.ofMillis(Arrays.stream(latenessMillis, warmUp, total)));
    }

    private void measureBurst(BrokerProcess broker) throws Exception {
        // Started first, so that it has warmed up by the time of the burst.
        LatencyProbe probe = new LatencyProbe(broker);
        long dueMillis = dueAfterPublishing(burst) + QUIET_MILLIS;
        long dueNanos = System.nanoTime() + MILLISECONDS.toNanos(dueMillis - System.currentTimeMillis());
        DelayedBatch batch = new DelayedBatch("burst", burst, number -> dueMillis);
        batch.publish(broker);
        warnIfPast(dueMillis - QUIET_MILLIS);
        var latenessMillis = Arrays.stream(batch.receive(broker)).summaryStatistics();
        probe.stop();

        System.out.printf(
                "%,d due in one instant: the first arrived after %.2f s, the last after %.2f s%n",
                burst, latenessMillis.getMin() / 1000, latenessMillis.getMax() / 1000);
        long quietFromNanos = dueNanos - MILLISECONDS.toNanos(QUIET_MILLIS);
        long quietToNanos = dueNanos - MILLISECONDS.toNanos(QUIET_MARGIN_MILLIS);
        long drainedNanos = dueNanos + (long) (latenessMillis.getMax() * 1e6);
        System.out.println(
                "another queue, before: " + Percentiles.ofMillis(probe.latencyMillis(quietFromNanos, quietToNanos)));
        System.out.println(
                "another queue, during: " + Percentiles.ofMillis(probe.latencyMillis(dueNanos, drainedNanos)));
    }

    private long dueAfterPublishing(int count) {
        return System.currentTimeMillis() + (long) (count * publishMillisEach * PUBLISHING_SLACK) + QUIET_MILLIS;
    }

    private static void warnIfPast(long deadlineMillis) {
        long overrunMillis = System.currentTimeMillis() - deadlineMillis;
        if (overrunMillis > 0) {
            System.out.printf("publishing ahead overran by %,d ms, which may affect the next figures%n", overrunMillis);
        }
    }
}

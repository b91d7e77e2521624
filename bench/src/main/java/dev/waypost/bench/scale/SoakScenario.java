package dev.waypost.bench.scale;

import dev.waypost.bench.BrokerOptions;
import dev.waypost.bench.BrokerProcess;
import dev.waypost.bench.Parallel;
import dev.waypost.bench.PositiveCount;
import dev.waypost.bench.Stopwatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows whether anything grows under steady traffic that uses many features. */
@Command(
        name = "soak",
        description = "Runs plain, large, keyed, delayed, retried, expiring and de-duplicated traffic, with churn,"
                + " and measures the broker now and then.")
public final class SoakScenario implements Callable<Integer> {
    private static final int REST_MILLIS = 100;
    private static final int VISITS_PER_BATCH = 5;

    @Mixin
    BrokerOptions options = new BrokerOptions();

    @Option(names = "--seconds", converter = PositiveCount.class, description = "How long.")
    int seconds = 20 * 60;

    @Option(names = "--samples", converter = PositiveCount.class, description = "How often the broker is measured.")
    int samples = 40;

    @Option(names = "--history-size", description = "The broker's setting. The disk grows until it is reached.")
    String historySize = "512MiB";

    private final AtomicLong visits = new AtomicLong();
    private volatile boolean isOver;

    @Override
    public Integer call() throws Exception {
        try (BrokerProcess broker = options.newBroker("--history-size=" + historySize)) {
            broker.trackDirectMemory();
            broker.start();
            List<SoakTraffic> kinds = new ArrayList<>();
            List<UnitCost.Work> jobs = new ArrayList<>();
            for (SoakTraffic.Kind kind : SoakTraffic.Kind.values()) {
                SoakTraffic traffic = new SoakTraffic(broker, kind);
                kinds.add(traffic);
                jobs.add(() -> repeat(traffic::passBatch));
            }
            jobs.add(() -> repeat(() -> visit(broker)));
            jobs.add(() -> sampleFootprint(broker));
            Parallel.run(jobs.size(), job -> jobs.get(job).run());
            System.out.printf(
                    "%,d messages settled once each, and %,d visits%n",
                    kinds.stream().mapToLong(SoakTraffic::passed).sum(), visits.get());
        }
        return ExitCode.OK;
    }

    private void repeat(UnitCost.Work batch) throws Exception {
        while (!isOver) {
            batch.run();
            Thread.sleep(REST_MILLIS);
        }
    }

    private void visit(BrokerProcess broker) throws IOException {
        for (int i = 0; i < VISITS_PER_BATCH; i++) {
            ShortLivedClient.run(broker.uri(), visits.getAndIncrement());
        }
    }

    /** Samples the footprint. Caches and history fill in the first quarter, so compare the second with the last. */
    private void sampleFootprint(BrokerProcess broker) throws IOException, InterruptedException {
        Stopwatch stopwatch = new Stopwatch();
        Map<Integer, Footprint> peaks = new TreeMap<>();
        for (int sample = 0; sample < samples; sample++) {
            TimeUnit.MILLISECONDS.sleep((long) (1000 * ((sample + 1.0) * seconds / samples - stopwatch.seconds())));
            Footprint footprint = Footprint.of(broker);
            footprint.print("%4.0f s".formatted(stopwatch.seconds()));
            peaks.merge(1 + 4 * sample / samples, footprint, Footprint::orGreater);
        }
        peaks.forEach((quarter, peak) -> peak.print("the most in quarter " + quarter));
        isOver = true;
    }
}

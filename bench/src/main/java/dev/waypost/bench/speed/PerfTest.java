package dev.waypost.bench.speed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.waypost.bench.ExternalProgram;
import dev.waypost.bench.Median;
import dev.waypost.bench.ProcessGauges;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Runs RabbitMQ's load tool against one broker.
 *
 * @param queueType null for the broker's default
 */
record PerfTest(
        String title,
        URI broker,
        ProcessGauges gauges,
        @Nullable String queueType) {
    private static final Pattern REPORT =
            Pattern.compile("time (?<seconds>[\\d.]+) s,.* received: (?<rate>[\\d.]+) msg/s"
                    + ".* consumer latency: \\d+/(?<p50>\\d+)/\\d+/\\d+/(?<p99>\\d+)");

    /** The CPU time is the broker's, for each delivery. */
    record Figures(double rate, double cpuMicros, double p50Micros, double p99Micros) {
        static Figures medianOf(List<Figures> rounds) {
            return new Figures(
                    Median.of(rounds, Figures::rate),
                    Median.of(rounds, Figures::cpuMicros),
                    Median.of(rounds, Figures::p50Micros),
                    Median.of(rounds, Figures::p99Micros));
        }

        Figures orBetter(Figures other) {
            return new Figures(
                    Math.max(rate, other.rate),
                    Math.min(cpuMicros, other.cpuMicros),
                    Math.min(p50Micros, other.p50Micros),
                    Math.min(p99Micros, other.p99Micros));
        }
    }

    /** What PerfTest prints each second, and the broker's CPU time when it did. */
    private record Report(double seconds, double rate, double p50Micros, double p99Micros, double cpuSeconds) {}

    /** Leaves out the first third of the run, and leaves nothing behind on the broker. */
    Figures run(PerfTestWorkload workload, int seconds) throws Exception {
        String name = "bench-" + UUID.randomUUID();
        ConnectionFactory factory = new ConnectionFactory();
        factory.setUri(broker);
        try (Connection connection = factory.newConnection()) {
            try {
                return summarise(reports(command(workload, name, seconds), seconds));
            } finally {
                Channel channel = connection.createChannel();
                for (String queue : workload.queues(name)) {
                    channel.queueDelete(queue);
                }
                channel.exchangeDelete(name);
            }
        }
    }

    private ProcessBuilder command(PerfTestWorkload workload, String name, int seconds) {
        String jars = requireNonNull(System.getProperty("perftest.folder"), "run this with bin/bench") + "/*";
        // The serial collector leaves the most CPU to the broker, and the reports are read in English.
        ProcessBuilder command = new ProcessBuilder(
                ExternalProgram.ofJdk("java"),
                "-XX:+UseSerialGC",
                "-Duser.language=en",
                "-cp",
                jars,
                "com.rabbitmq.perf.PerfTest",
                "--time",
                Integer.toString(seconds));
        command.command().addAll(workload.arguments(name));
        if (queueType != null) {
            command.command().addAll(List.of("--queue-args", "x-queue-type=" + queueType));
        }
        // PerfTest also reads each option from a variable. The URI goes that way, since it may hold a password.
        command.environment().put("URI", broker.toString());
        return command.redirectErrorStream(true);
    }

    private List<Report> reports(ProcessBuilder command, int seconds) throws IOException, InterruptedException {
        Process process = command.start();
        List<Report> reports = new ArrayList<>();
        StringBuilder output = new StringBuilder();
        try (var lines = process.inputReader(UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                output.append('\n').append(line);
                Matcher report = REPORT.matcher(line);
                if (report.find()) {
                    ToDoubleFunction<String> field = name -> Double.parseDouble(report.group(name));
                    reports.add(new Report(
                            field.applyAsDouble("seconds"),
                            field.applyAsDouble("rate"),
                            field.applyAsDouble("p50"),
                            field.applyAsDouble("p99"),
                            gauges.cpuSeconds()));
                }
            }
            reports.removeIf(report -> report.seconds() < seconds / 3.0 || report.seconds() >= seconds);
            if (process.waitFor() != 0 || reports.size() < 2) {
                throw new IOException("PerfTest measured too little on " + title + ":" + output);
            }
            return reports;
        } finally {
            process.destroyForcibly();
        }
    }

    private static Figures summarise(List<Report> reports) {
        double deliveries = 0;
        for (int i = 1; i < reports.size(); i++) {
            deliveries += reports.get(i).rate()
                    * (reports.get(i).seconds() - reports.get(i - 1).seconds());
        }
        Report first = reports.get(0);
        Report last = reports.get(reports.size() - 1);
        return new Figures(
                deliveries / (last.seconds() - first.seconds()),
                1e6 * (last.cpuSeconds() - first.cpuSeconds()) / deliveries,
                Median.of(reports, Report::p50Micros),
                Median.of(reports, Report::p99Micros));
    }
}

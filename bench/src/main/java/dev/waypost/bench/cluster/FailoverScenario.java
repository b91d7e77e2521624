package dev.waypost.bench.cluster;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.waypost.bench.BrokerOptions;
import dev.waypost.bench.NumberedPublisher;
import dev.waypost.bench.QueueLength;
import dev.waypost.bench.SeededBodies;
import dev.waypost.bench.Stopwatch;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Measures how long a publisher with the addresses of all three nodes goes without a confirm when the leader ends. */
@Command(
        name = "cluster-failover",
        description = "Times the gap in confirms after kill -9 and SIGTERM of the leader, without and with a backlog.")
public final class FailoverScenario implements Callable<Integer> {
    private static final String BACKLOG = "backlog";
    private static final String PULSE = "pulse";
    private static final int PROBES_PER_SECOND = 200;
    private static final int SETTLE_MILLIS = 2000;

    @Spec
    CommandSpec command = CommandSpec.create();

    @Mixin
    BrokerOptions options = new BrokerOptions();

    @Option(names = "--rounds", description = "How often the leader gets each signal, at each size.")
    int rounds = 9;

    @Option(names = "--messages", description = "The backlog, of 100 bytes each; 0 leaves that part out.")
    long messages = 5_000_000;

    private final HistoryRecorder recorder = new HistoryRecorder();

    private interface Ending {
        void end(NodeProcess leader) throws InterruptedException;
    }

    @Override
    public Integer call() throws Exception {
        if (rounds < 1 || messages < 0) {
            throw new ParameterException(command.commandLine(), "--rounds must be 1 or more, and --messages 0 or more");
        }
        try (var cluster = new ProcessCluster(options, 3, ProcessCluster.Wiring.DIRECT)) {
            try (Connection connection = cluster.start().connect()) {
                Channel channel = connection.createChannel();
                channel.queueDeclare(BACKLOG, true, false, false, Map.of());
                channel.queueDeclare(PULSE, true, false, false, Map.of("x-max-length", 1));
            }
            measure(cluster, "empty");
            if (messages > 0) {
                fill(cluster);
                measure(cluster, "%,d queued".formatted(messages));
                try (Connection connection = cluster.awaitHealthy().connect()) {
                    QueueLength.expect(connection.createChannel(), BACKLOG, messages);
                }
            }
            cluster.passed();
        }
        return ExitCode.OK;
    }

    private void fill(ProcessCluster cluster) throws IOException, InterruptedException, TimeoutException {
        try (Connection connection = cluster.awaitHealthy().connect()) {
            Stopwatch filling = new Stopwatch();
            new NumberedPublisher(connection.createChannel(), BACKLOG, new SeededBodies(100)).publishUpTo(messages);
            System.out.println("confirmed: " + filling.rateOf(messages));
        }
    }

    private void measure(ProcessCluster cluster, String state) throws InterruptedException {
        var pulse = new ResendingPublisher(
                recorder, PROBES_PER_SECOND, number -> new PlannedMessage(number, PULSE, null, 0, 0));
        var client = new ReconnectingClient(cluster.nodes(), pulse);
        try (client) {
            System.out.println(state + ", kill -9: "
                    + gaps(cluster, leader -> {
                        leader.kill();
                        leader.awaitEnd();
                    }));
            System.out.println(state + ", SIGTERM: " + gaps(cluster, cluster::stop));
        }
    }

    private String gaps(ProcessCluster cluster, Ending ending) throws InterruptedException {
        long[] millis = new long[rounds];
        for (int round = 0; round < rounds; round++) {
            cluster.awaitHealthy();
            awaitNewConfirm(cluster);
            // Lets the restarted node finish its start, so that it does not compete for the CPU.
            Thread.sleep(SETTLE_MILLIS);
            NodeProcess leader = cluster.awaitHealthy();
            long signalledAtMillis = System.currentTimeMillis();
            ending.end(leader);
            awaitNewConfirm(cluster);
            millis[round] = longestGapSince(signalledAtMillis);
            leader.start();
        }
        Arrays.sort(millis);
        return "median %,d ms without a confirm, of %s".formatted(millis[rounds / 2], Arrays.toString(millis));
    }

    private void awaitNewConfirm(ProcessCluster cluster) throws InterruptedException {
        long mark = recorder.newNumber();
        cluster.await("a new message is confirmed", () -> recorder.hasConfirmAbove(mark));
    }

    /**
     * The longest gap between confirms. The first confirm would not do, since the old leader may still have sent it.
     */
    private long longestGapSince(long startMillis) {
        long longest = 0;
        long last = startMillis;
        for (HistoryRecorder.Entry entry : recorder.history()) {
            if (entry.event() instanceof HistoryEvent.Confirmed && entry.atMillis() >= startMillis) {
                longest = Math.max(longest, entry.atMillis() - last);
                last = entry.atMillis();
            }
        }
        return longest;
    }
}

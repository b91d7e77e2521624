package dev.waypost.bench.survival;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.waypost.bench.BrokerOptions;
import dev.waypost.bench.Median;
import dev.waypost.bench.NumberedPublisher;
import dev.waypost.bench.PositiveCount;
import dev.waypost.bench.QueueLength;
import dev.waypost.bench.SeededBodies;
import dev.waypost.bench.Stopwatch;
import dev.waypost.bench.cluster.ClusterFailure;
import dev.waypost.bench.cluster.NodeProcess;
import dev.waypost.bench.cluster.ProcessCluster;
import dev.waypost.bench.cluster.ProxyNetwork;
import dev.waypost.bench.survival.StreamingClients.Pause;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Measures how long the clients of the other nodes wait when a cluster loses its leader. */
@Command(
        name = "cluster-pause",
        description = "Times the pause that a change of leader costs clients, without and with a backlog and ids.")
public final class PauseScenario implements Callable<Integer> {
    private static final String BACKLOG = "backlog";
    private static final int MESSAGES_PER_SECOND = 500;

    /** How long the measurement goes on once traffic is back, in case it stops a second time. */
    private static final int AFTERMATH_MILLIS = 1000;

    @Mixin
    BrokerOptions options = new BrokerOptions("-Xmx512m");

    @Option(
            names = "--rounds",
            converter = PositiveCount.class,
            description = "How often each event comes, at each size.")
    int rounds = 9;

    @Option(names = "--events", paramLabel = "EVENT", split = ",", description = "What happens to the leader.")
    List<Event> events = List.of(Event.values());

    @Option(names = "--messages", description = "The backlog, of 100 bytes and a remembered id each; 0 leaves it out.")
    long messages = 5_000_000;

    @Option(
            names = "--settle",
            converter = PositiveCount.class,
            description = "Seconds of traffic before an event, in which a restarted node finishes its start.")
    int settleSeconds = 3;

    enum Event {
        /** For comparison. */
        NOTHING,
        KILL,
        HAND_OVER,
        /** By SIGTERM. */
        STOP,
        FREEZE,
        CUT_OFF;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    @Override
    public Integer call() throws Exception {
        try (var network = new ProxyNetwork();
                var cluster = new ProcessCluster(options, 3, network)) {
            cluster.start();
            measure(cluster, network, "Nothing queued");
            if (messages > 0) {
                fill(cluster.awaitHealthy());
                measure(cluster, network, "%,d queued, and as many ids remembered".formatted(messages));
                try (Connection connection = cluster.awaitHealthy().connect()) {
                    QueueLength.expect(connection.createChannel(), BACKLOG, messages);
                }
            }
            cluster.passed();
        }
        return ExitCode.OK;
    }

    private void fill(NodeProcess leader) throws Exception {
        try (Connection connection = leader.connect()) {
            Channel channel = connection.createChannel();
            channel.queueDeclare(
                    BACKLOG,
                    true,
                    false,
                    false,
                    Map.of("x-dedup-window", Duration.ofDays(1).toMillis()));
            Stopwatch filling = new Stopwatch();
            new NumberedPublisher(
                            channel,
                            "",
                            number -> BACKLOG,
                            number -> NumberedPublisher.persistent()
                                    .messageId("id-" + number)
                                    .build(),
                            new SeededBodies(100)::of)
                    .publishUpTo(messages);
            System.out.println("confirmed: " + filling.rateOf(messages));
        }
    }

    private void measure(ProcessCluster cluster, ProxyNetwork network, String state) throws Exception {
        System.out.printf("%s: the longest gap in ms, as median and worst of %d%n", state, rounds);
        System.out.printf("%-10s%16s%16s   %s%n", "", "confirms", "deliveries", "each round's, in confirms");
        for (Event event : events) {
            List<Pause> pauses = new ArrayList<>();
            for (int round = 0; round < rounds; round++) {
                pauses.add(measure(cluster, network, event));
            }
            System.out.printf(
                    "%-10s%s%s   %s%n",
                    event,
                    medianAndWorst(pauses, Pause::confirmMillis),
                    medianAndWorst(pauses, Pause::deliveryMillis),
                    pauses.stream()
                            .map(pause -> Math.round(pause.confirmMillis()))
                            .toList());
        }
    }

    private Pause measure(ProcessCluster cluster, ProxyNetwork network, Event event) throws Exception {
        NodeProcess leader = cluster.awaitHealthy();
        List<NodeProcess> followers = cluster.others(List.of(leader));
        try (var clients =
                new StreamingClients(event == Event.HAND_OVER ? cluster.nodes() : followers, MESSAGES_PER_SECOND)) {
            Thread.sleep(settleSeconds * 1000L);
            if (!cluster.awaitHealthy().equals(leader)) {
                throw new ClusterFailure("node " + leader + " lost the lead though nothing had happened");
            }
            clients.takeLongestPause();
            Runnable undo = begin(event, cluster, network, leader);
            clients.awaitTraffic();
            Thread.sleep(AFTERMATH_MILLIS);
            Pause pause = clients.takeLongestPause();
            undo.run();
            return pause;
        }
    }

    /** Returns what makes the cluster whole again. */
    private static Runnable begin(Event event, ProcessCluster cluster, ProxyNetwork network, NodeProcess leader)
            throws InterruptedException {
        List<NodeProcess> followers = cluster.others(List.of(leader));
        return switch (event) {
            case NOTHING -> () -> {};
            case KILL -> {
                leader.kill();
                leader.awaitEnd();
                yield leader::start;
            }
            case HAND_OVER -> {
                cluster.makeLeader(followers.get(0));
                yield () -> {};
            }
            case STOP -> {
                cluster.stop(leader);
                yield leader::start;
            }
            case FREEZE -> {
                leader.pause();
                yield leader::resume;
            }
            case CUT_OFF -> {
                followers.forEach(follower -> network.blockBothWays(leader, follower));
                yield network::heal;
            }
        };
    }

    private static String medianAndWorst(List<Pause> pauses, ToDoubleFunction<Pause> millis) {
        return "%,9.0f%,7.0f"
                .formatted(
                        Median.of(pauses, millis),
                        pauses.stream().mapToDouble(millis).max().orElseThrow());
    }
}

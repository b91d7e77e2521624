package dev.waypost.bench.scale;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import dev.waypost.bench.BrokerOptions;
import dev.waypost.bench.BrokerProcess;
import dev.waypost.bench.CheckingConsumer;
import dev.waypost.bench.LatencyProbe;
import dev.waypost.bench.NumberedPublisher;
import dev.waypost.bench.PositiveCount;
import dev.waypost.bench.SeededBodies;
import dev.waypost.bench.Stopwatch;
import dev.waypost.bench.cluster.NodeApi;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows what the move of a long queue costs its own clients, and those of another queue on the shard that it goes to. */
@Command(name = "queue-move", description = "Moves a backlog to another shard, beside live traffic.")
public final class QueueMoveScenario implements Callable<Integer> {
    private static final String QUEUE = "moved";
    private static final int CALM_SECONDS = 10;
    private static final int STEP_MILLIS = 5;

    @Mixin
    BrokerOptions options = new BrokerOptions();

    @Option(names = "--messages", converter = PositiveCount.class, description = "The backlog.")
    int messages = 5_000_000;

    @Option(names = "--body-bytes", converter = PositiveCount.class, description = "The size of each message.")
    int bodyBytes = 100;

    @Override
    public Integer call() throws Exception {
        SeededBodies bodies = new SeededBodies(bodyBytes);
        try (BrokerProcess broker = options.newBroker("--shards=2")) {
            broker.start();
            NumberedPublisher publisher = new NumberedPublisher(broker, QUEUE, bodies);
            publisher.publishUpTo(messages);
            LatencyProbe probe = new LatencyProbe(broker);
            TimeUnit.SECONDS.sleep(CALM_SECONDS);

            long startNanos = System.nanoTime();
            long total = move(broker, publisher);
            long endNanos = System.nanoTime();
            probe.stop();
            long calmNanos = startNanos - TimeUnit.SECONDS.toNanos(CALM_SECONDS) / 2;
            System.out.println("another queue before: " + probe.describe(calmNanos, startNanos));
            System.out.println("another queue meanwhile: " + probe.describe(startNanos, endNanos));

            new CheckingConsumer(broker, QUEUE, bodies).receiveUpTo(total);
            System.out.printf("all %,d messages are there, in order%n", total);
        }
        return ExitCode.OK;
    }

    /** A client publishes, takes a message and returns it, again and again. Returns how many the queue has then. */
    private long move(BrokerProcess broker, NumberedPublisher publisher) throws Exception {
        NodeApi api = new NodeApi(URI.create(broker.httpAddress()).getPort());
        Channel channel = broker.newChannel();
        Stopwatch moving = new Stopwatch();
        api.post("/api/queues/%2F/" + QUEUE + "/move", Map.of("shard", 1));
        CompletableFuture<Void> moved = CompletableFuture.runAsync(() -> awaitMoves(api));
        long total = messages;
        double longestSeconds = 0;
        while (!moved.isDone()) {
            Stopwatch step = new Stopwatch();
            publisher.publishUpTo(++total);
            channel.basicReject(channel.basicGet(QUEUE, false).getEnvelope().getDeliveryTag(), true);
            longestSeconds = Math.max(longestSeconds, step.seconds());
            TimeUnit.MILLISECONDS.sleep(STEP_MILLIS);
        }
        moved.get();
        channel.close();
        System.out.println("moved: " + moving.rateOf(messages));
        System.out.printf("its own client's longest wait: %.0f ms%n", longestSeconds * 1000);
        return total;
    }

    private static void awaitMoves(NodeApi api) {
        JsonNode moves;
        do {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(500));
            moves = api.cluster().path("moves");
        } while (!moves.isEmpty() || moves.isMissingNode());
    }
}

package dev.waypost.bench.faults;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.waypost.bench.cluster.NodeProcess;
import dev.waypost.bench.cluster.ProcessCluster;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeoutException;

/**
 * The clients of a fault run. Each node has a publisher and a consumer that use only that node, so that a minority is
 * always tested. Two more of each move from node to node.
 */
final class FaultTraffic implements AutoCloseable {
    static final int RETRY_MILLIS = 200;

    private static final String LIVE = "live";

    /** Not consumed until the end, so every new leader has to take over the whole backlog. */
    private static final String BACKLOG = "backlog";

    private static final int ROAMING_CLIENTS = 2;
    private static final int KEYS_PER_PUBLISHER = 40;
    private static final int MAX_DELAY_MILLIS = 5000;

    private final ProcessCluster cluster;
    private final HistoryRecorder recorder;
    private final List<ResendingPublisher> publishers = new ArrayList<>();
    private final List<ReconnectingClient> clients = new ArrayList<>();

    FaultTraffic(ProcessCluster cluster, HistoryRecorder recorder) {
        this.cluster = cluster;
        this.recorder = recorder;
    }

    void start(int perSecond, Random random) throws IOException, TimeoutException {
        declareQueues();
        List<List<NodeProcess>> addressLists = addressLists(random);
        for (List<NodeProcess> nodes : addressLists) {
            String name = "sender-" + publishers.size();
            Random own = new Random(random.nextLong());
            var publisher = new ResendingPublisher(
                    recorder, (double) perSecond / addressLists.size(), n -> planMessage(n, name, own));
            publishers.add(publisher);
            clients.add(new ReconnectingClient(nodes, publisher));
            clients.add(new ReconnectingClient(nodes, new NackingConsumer(recorder, LIVE)));
        }
    }

    /** Returns once every message is confirmed. */
    void finish() throws InterruptedException {
        publishers.forEach(ResendingPublisher::finish);
        cluster.await("all is confirmed", () -> publishers.stream().allMatch(ResendingPublisher::hasAllConfirmed));
    }

    /** Returns once every message is acked. */
    void drain() throws InterruptedException {
        clients.add(new ReconnectingClient(cluster.nodes(), new NackingConsumer(recorder, BACKLOG)));
        for (int left = recorder.unacked(); left > 0; left = recorder.unacked()) {
            int before = left;
            cluster.await("one of the last " + left + " messages is consumed", () -> recorder.unacked() < before);
        }
    }

    @Override
    public void close() {
        clients.forEach(ReconnectingClient::close);
    }

    private void declareQueues() throws IOException, TimeoutException {
        Map<String, Object> arguments = Map.of("x-delayed-retry-min", RETRY_MILLIS, "x-dedup-window", 86_400_000);
        try (Connection connection = cluster.nodes().get(0).connect()) {
            Channel channel = connection.createChannel();
            channel.queueDeclare(LIVE, true, false, false, arguments);
            channel.queueDeclare(BACKLOG, true, false, false, arguments);
        }
    }

    private List<List<NodeProcess>> addressLists(Random random) {
        List<List<NodeProcess>> lists = new ArrayList<>();
        cluster.nodes().forEach(node -> lists.add(List.of(node)));
        for (int i = 0; i < ROAMING_CLIENTS; i++) {
            List<NodeProcess> all = new ArrayList<>(cluster.nodes());
            Collections.shuffle(all, random);
            lists.add(all);
        }
        return lists;
    }

    /** A delayed message has no key, since it would join its key's order only when it is due. */
    private static PlannedMessage planMessage(long number, String publisher, Random random) {
        String queue = random.nextInt(10) == 0 ? BACKLOG : LIVE;
        int failures = random.nextInt(20) == 0 ? random.nextInt(1, 4) : 0;
        if (random.nextInt(5) == 0) {
            return new PlannedMessage(
                    number, queue, null, System.currentTimeMillis() + random.nextInt(MAX_DELAY_MILLIS), failures);
        }
        return new PlannedMessage(
                number, queue, publisher + "/" + queue + "/" + random.nextInt(KEYS_PER_PUBLISHER), 0, failures);
    }
}

package dev.waypost.bench.survival;

import com.rabbitmq.client.ConnectionFactory;
import dev.waypost.bench.cluster.ClusterFailure;
import dev.waypost.bench.cluster.NodeProcess;
import dev.waypost.bench.cluster.Violations;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeoutException;

/** A client on each of some nodes, with one durable {@link MessageStream}, whose pauses are measured. */
final class StreamingClients implements AutoCloseable {
    private static final int CLOSE_MILLIS = 500;

    private final List<MessageStream> streams = new ArrayList<>();
    private final Queue<String> violations = new ConcurrentLinkedQueue<>();

    /** The longest times that any of the clients went without a confirm, and without a delivery. */
    record Pause(double confirmMillis, double deliveryMillis) {}

    StreamingClients(List<NodeProcess> nodes, int perSecond) throws IOException, TimeoutException {
        for (NodeProcess node : nodes) {
            ConnectionFactory factory = node.newFactory();
            factory.setRequestedHeartbeat(ConnectionFactory.DEFAULT_HEARTBEAT);
            Violations noted =
                    (guarantee, evidence) -> violations.add(guarantee + " on node " + node + ": " + evidence);
            streams.add(new MessageStream(MessageStream.Kind.DURABLE, perSecond, factory.newConnection(), noted));
        }
    }

    /** Returns once a message that is published from now on has passed each client. */
    void awaitTraffic() throws InterruptedException, TimeoutException {
        for (MessageStream stream : streams) {
            stream.afterFault();
        }
    }

    /** Since the previous call. Throws if a client has been closed, or has seen a message lost or repeated. */
    Pause takeLongestPause() throws InterruptedException, TimeoutException {
        awaitTraffic();
        if (!violations.isEmpty()) {
            throw new ClusterFailure(violations.element());
        }
        double confirmMillis = 0;
        double deliveryMillis = 0;
        for (MessageStream stream : streams) {
            confirmMillis = Math.max(confirmMillis, stream.confirms.confirmed.takeLongestGapMillis());
            deliveryMillis = Math.max(deliveryMillis, stream.arrivals.arrived.takeLongestGapMillis());
        }
        return new Pause(confirmMillis, deliveryMillis);
    }

    @Override
    public void close() {
        for (MessageStream stream : streams) {
            stream.close();
            stream.channel.getConnection().abort(CLOSE_MILLIS);
        }
    }
}

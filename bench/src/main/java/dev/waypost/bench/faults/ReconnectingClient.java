package dev.waypost.bench.faults;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waypost.bench.cluster.NodeProcess;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeoutException;

/** A thread that keeps a connection to one of its nodes, and connects to the next node when that is lost. */
final class ReconnectingClient implements AutoCloseable {
    private static final int RECONNECT_MILLIS = 20;
    private static final int CLOSE_MILLIS = 500;

    private final List<NodeProcess> nodes;
    private final Work work;
    private final Thread thread = new Thread(this::run);
    private volatile boolean isClosed;

    interface Work {
        /** Returns or throws when the channel has closed. */
        void run(Channel channel, NodeProcess node) throws IOException, InterruptedException;
    }

    ReconnectingClient(List<NodeProcess> nodes, Work work) {
        this.nodes = nodes;
        this.work = work;
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() {
        isClosed = true;
        thread.interrupt();
    }

    private void run() {
        try {
            for (int attempt = 0; !isClosed; attempt++) {
                workThrough(nodes.get(attempt % nodes.size()));
                Thread.sleep(RECONNECT_MILLIS);
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    private void workThrough(NodeProcess node) throws InterruptedException {
        try {
            Connection connection = node.connect();
            try {
                work.run(connection.createChannel(), node);
            } finally {
                connection.abort(CLOSE_MILLIS);
            }
        } catch (IOException | TimeoutException | ShutdownSignalException lost) {
            // Expected under the faults. The next node is tried.
        }
    }
}

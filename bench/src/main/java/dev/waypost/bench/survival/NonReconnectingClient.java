package dev.waypost.bench.survival;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waypost.bench.cluster.Guarantee;
import dev.waypost.bench.cluster.ProxyLink;
import dev.waypost.bench.cluster.Violations;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;

/**
 * An application that uses RabbitMQ's client without recovery, and has one of each {@link SurvivalCheck}. After its
 * first violation it is broken, and reports only what that same fault has cost it.
 */
final class NonReconnectingClient implements AutoCloseable {
    private static final int CLOSE_MILLIS = 500;

    private final Violations violations;
    private final ProxyLink link;
    private final List<Connection> connections = new ArrayList<>();
    private final List<SurvivalCheck> probes = new ArrayList<>();
    private final List<MessageStream> streams = new ArrayList<>();
    private volatile boolean isBroken;
    private volatile boolean isClosed;

    private interface Step {
        void take(SurvivalCheck probe) throws IOException, InterruptedException, TimeoutException;
    }

    /** The queue {@code downloads} comes from {@link PartialBodies#prepareDownload}. */
    NonReconnectingClient(ConnectionFactory factory, String downloads, int perSecond, Violations all)
            throws IOException, TimeoutException {
        violations = (guarantee, evidence) -> {
            if (!isClosed) {
                isBroken = true;
                all.add(guarantee, evidence);
            }
        };
        // A client that gave up on a frozen node would itself be a failure of the messages that it holds.
        factory.setRequestedHeartbeat(ConnectionFactory.DEFAULT_HEARTBEAT);
        factory.setChannelRpcTimeout(SurvivalCheck.TIMEOUT_SECONDS * 1000);
        Connection direct = connect(factory);
        probes.add(new HeldDeliveries(direct, violations));
        probes.add(new OpenTransaction(direct, violations));
        for (MessageStream.Kind kind : MessageStream.Kind.values()) {
            streams.add(new MessageStream(kind, perSecond, direct, violations));
        }
        probes.addAll(streams);
        link = new ProxyLink(0, factory.getPort());
        factory.setPort(link.port());
        probes.add(new PartialBodies(connectWithoutTimeouts(factory), link, downloads, violations));
    }

    boolean isBroken() {
        return isBroken;
    }

    void beforeFault() throws InterruptedException {
        forEach(probes, SurvivalCheck::beforeFault);
    }

    /** Waits until new messages pass, and leaves alone what the client holds. */
    void expectTraffic() throws InterruptedException {
        forEach(streams, SurvivalCheck::afterFault);
    }

    void expectEverythingKept() throws InterruptedException {
        forEach(probes, SurvivalCheck::afterFault);
        for (Connection connection : connections) {
            violations.expect(
                    Guarantee.CONNECTION_KEPT, connection.isOpen(), () -> String.valueOf(connection.getCloseReason()));
        }
    }

    /** For a client whose node was a victim, and so may have closed it, but must not leave it unserved. */
    boolean hasSurvived() throws InterruptedException {
        try {
            streams.get(0).afterFault();
            return true;
        } catch (ShutdownSignalException closed) {
            return false;
        } catch (TimeoutException unserved) {
            violations.add(Guarantee.LOST_CLIENT_CLOSED, unserved.toString());
            return false;
        }
    }

    /** For a client whose deliveries the cluster has taken back. */
    void expectClosed() throws InterruptedException {
        violations.expect(Guarantee.LOST_CLIENT_CLOSED, !hasSurvived(), () -> "its messages still pass");
    }

    void expectCleanUp(LossObserver observer) throws InterruptedException {
        for (SurvivalCheck probe : probes) {
            try {
                probe.afterLoss(observer);
            } catch (IOException | ShutdownSignalException failure) {
                violations.add(Guarantee.LOST_DELIVERIES_RETURN, "could not look: " + describe(failure));
            }
        }
    }

    @Override
    public void close() {
        isClosed = true;
        probes.forEach(SurvivalCheck::close);
        link.close();
        connections.forEach(connection -> connection.abort(CLOSE_MILLIS));
    }

    private Connection connect(ConnectionFactory factory) throws IOException, TimeoutException {
        Connection connection = factory.newConnection();
        connections.add(connection);
        return connection;
    }

    /**
     * For a connection that stalls as long as a fault lasts. Besides its limit on calls, the library takes a quarter of
     * a heartbeat's silence in the middle of a frame for a broken socket.
     */
    private Connection connectWithoutTimeouts(ConnectionFactory factory) throws IOException, TimeoutException {
        factory.setChannelRpcTimeout(ConnectionFactory.DEFAULT_CHANNEL_RPC_TIMEOUT);
        List<Socket> sockets = new ArrayList<>();
        factory.setSocketConfigurator(factory.getSocketConfigurator().andThen(sockets::add));
        Connection connection = connect(factory);
        sockets.get(0).setSoTimeout(0);
        return connection;
    }

    private void forEach(List<? extends SurvivalCheck> some, Step step) throws InterruptedException {
        for (SurvivalCheck probe : some) {
            try {
                step.take(probe);
            } catch (IOException | ShutdownSignalException failure) {
                violations.add(probe.guarantee, describe(failure));
            } catch (TimeoutException stalled) {
                violations.add(probe.guarantee, stalled.toString());
                // The others might each take as long.
                return;
            }
        }
    }

    private static String describe(Exception failure) {
        return String.valueOf(failure.getMessage() == null ? failure.getCause() : failure);
    }
}

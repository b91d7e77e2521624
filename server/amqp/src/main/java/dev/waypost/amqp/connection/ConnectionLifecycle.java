package dev.waypost.amqp.connection;

import dev.waypost.amqp.wire.AmqpMethod;
import dev.waypost.amqp.wire.Frame;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.refusal.Refusal;
import io.netty.channel.ChannelFutureListener;
import java.time.Duration;

/**
 * Tracks a connection's phase, and closes the connection so that the client learns why and the engine requeues its
 * unacked messages.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the socket, which is handled.
final class ConnectionLifecycle {
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(3);

    private final SocketTransport transport;
    private final CommandSubmitter submitter;
    private final OutputWriter writer;
    private final ConnectionTimer timer;
    private ConnectionPhase phase = ConnectionPhase.AWAITING_HEADER;

    ConnectionLifecycle(
            SocketTransport transport, CommandSubmitter submitter, OutputWriter writer, ConnectionTimer timer) {
        this.transport = transport;
        this.submitter = submitter;
        this.writer = writer;
        this.timer = timer;
    }

    ConnectionPhase phase() {
        return phase;
    }

    boolean is(ConnectionPhase wanted) {
        return phase == wanted;
    }

    void enter(ConnectionPhase next) {
        phase = next;
    }

    /** The client has sent {@code connection.close}. The close-ok follows once the engine has requeued its messages. */
    void closedByClient() {
        phase = ConnectionPhase.DISCARDING_INPUT;
        writer.liftWindow();
        submitter.submit(new Request.Disconnect(false), AmqpMethod.CONNECTION_CLOSE.id());
    }

    /** Sends {@code connection.close}, or closes the socket in a phase where that cannot be sent. */
    void close(Refusal refusal, int methodId) {
        if (phase == ConnectionPhase.OPENING || phase == ConnectionPhase.OPEN) {
            phase = ConnectionPhase.CLOSING;
            writer.frames().close(0, refusal, methodId);
            writer.flush();
            awaitClientClose();
        } else if (phase != ConnectionPhase.CLOSING) {
            closeSocket();
        }
    }

    void acceptWhileClosing(Frame frame) {
        if (frame.methodId() == AmqpMethod.CONNECTION_CLOSE.id()) {
            writer.frames().method(0, AmqpMethod.CONNECTION_CLOSE_OK).end();
            closeSocket();
        } else if (frame.methodId() == AmqpMethod.CONNECTION_CLOSE_OK.id()) {
            closeSocket();
        }
    }

    /** Flushes what has been written, and then closes the socket. */
    void closeSocket() {
        phase = ConnectionPhase.DISCARDING_INPUT;
        writer.flush().addListener(ChannelFutureListener.CLOSE);
        awaitClientClose();
    }

    void socketClosed() {
        phase = ConnectionPhase.DISCARDING_INPUT;
        timer.cancel();
        disconnectFromEngine();
    }

    private void awaitClientClose() {
        disconnectFromEngine();
        transport.lease().markIdle();
        transport.socket().config().setAutoRead(true);
        timer.setDeadline(CLOSE_TIMEOUT, () -> SocketTransport.abort(transport.socket()));
    }

    private void disconnectFromEngine() {
        writer.stop();
        submitter.submit(new Request.Disconnect(true), AmqpMethod.NO_ID);
    }
}

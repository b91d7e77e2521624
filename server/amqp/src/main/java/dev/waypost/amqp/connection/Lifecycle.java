package dev.waypost.amqp.connection;

import dev.waypost.amqp.wire.Frame;
import dev.waypost.amqp.wire.Method;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.refusal.Refusal;
import io.netty.channel.ChannelFutureListener;
import java.time.Duration;

/**
 * Tracks a connection's phase, and closes the connection so that the client learns why and the engine requeues its
 * unacked messages.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the socket, which is handled.
final class Lifecycle {
    private static final Duration GOODBYE_TIMEOUT = Duration.ofSeconds(3);

    private final Transport transport;
    private final Inflow inflow;
    private final Outflow outflow;
    private final Watchdog watchdog;
    private Phase phase = Phase.AWAITING_HEADER;

    Lifecycle(Transport transport, Inflow inflow, Outflow outflow, Watchdog watchdog) {
        this.transport = transport;
        this.inflow = inflow;
        this.outflow = outflow;
        this.watchdog = watchdog;
    }

    Phase phase() {
        return phase;
    }

    boolean is(Phase wanted) {
        return phase == wanted;
    }

    void enter(Phase next) {
        phase = next;
    }

    /** The client has sent {@code connection.close}. The close-ok follows once the engine has requeued its messages. */
    void closedByClient() {
        phase = Phase.DEAF;
        outflow.openWindow();
        inflow.submit(new Request.Disconnect(false), Method.CONNECTION_CLOSE.id());
    }

    /** Sends {@code connection.close}, or closes the socket in a phase where that cannot be sent. */
    void close(Refusal refusal, int methodId) {
        if (phase == Phase.OPENING || phase == Phase.OPEN) {
            phase = Phase.CLOSING;
            outflow.frames().close(0, refusal, methodId);
            outflow.flush();
            awaitGoodbye();
        } else if (phase != Phase.CLOSING) {
            hangUp();
        }
    }

    void acceptWhileClosing(Frame frame) {
        if (frame.methodId() == Method.CONNECTION_CLOSE.id()) {
            outflow.frames().method(0, Method.CONNECTION_CLOSE_OK).end();
            hangUp();
        } else if (frame.methodId() == Method.CONNECTION_CLOSE_OK.id()) {
            hangUp();
        }
    }

    /** Flushes what has been written, and then closes the socket. */
    void hangUp() {
        phase = Phase.DEAF;
        outflow.flush().addListener(ChannelFutureListener.CLOSE);
        awaitGoodbye();
    }

    void socketClosed() {
        phase = Phase.DEAF;
        watchdog.cancel();
        leaveEngine();
    }

    private void awaitGoodbye() {
        leaveEngine();
        transport.lease().idle();
        transport.socket().config().setAutoRead(true);
        watchdog.expect(GOODBYE_TIMEOUT, () -> Transport.abort(transport.socket()));
    }

    private void leaveEngine() {
        outflow.stop();
        inflow.submit(new Request.Disconnect(true), Method.NO_ID);
    }
}

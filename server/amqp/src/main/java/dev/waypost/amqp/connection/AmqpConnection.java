package dev.waypost.amqp.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.amqp.wire.Events;
import dev.waypost.amqp.wire.Fields;
import dev.waypost.amqp.wire.Frame;
import dev.waypost.amqp.wire.Method;
import dev.waypost.engine.access.User;
import dev.waypost.engine.budget.Account;
import dev.waypost.engine.budget.Charge;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Output;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.field.Wire;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.engine.topology.Exchange;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.socket.SocketChannel;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One AMQP connection from its protocol header to its close. It reads frames, passes them to the handshake or the
 * channels, and acts on the engine's answers. Bad input ends this connection only.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the socket, which is handled.
public final class AmqpConnection implements Outflow.Listener {
    private static final ByteBuffer PROTOCOL = header(0, 0, 9, 1);
    /** AMQP 0-9 is accepted too: it differs in nothing that clients use. */
    private static final ByteBuffer FORMER_PROTOCOL = header(1, 1, 0, 9);

    private static final long MEMORY_RETRY_MILLIS = 10;

    private final SocketChannel socket;

    private final AmqpLimits limits;
    private final Backend backend;
    private final PublisherBlock publisherBlock;
    private final Account account;

    /** The memory of the connection itself, and of its unfinished frames and messages. */
    private final Charge input;

    private final int idleBytes;
    private final ConnectionLog log;
    private final Watchdog watchdog;
    private final Outflow outflow;
    private final Inflow inflow;
    private final Handshake handshake;
    private final Lifecycle life;
    private @Nullable Channels channels;
    private Runnable readAgain = () -> {};

    private boolean blocked;
    private boolean awaitsMemory;

    public AmqpConnection(
            Transport transport, AmqpLimits limits, Backend backend, Handover handover, PublisherBlock publisherBlock) {
        this.socket = transport.socket();
        this.limits = limits;
        this.backend = backend;
        this.publisherBlock = publisherBlock;
        this.account =
                backend.budgets().memory().open(reason -> socket.eventLoop().execute(() -> refuse(reason)));
        this.input = new Charge(account);
        this.idleBytes = transport.idleBytes();
        this.log = new ConnectionLog(transport.client());
        this.watchdog = new Watchdog(socket.eventLoop());
        this.outflow = new Outflow(socket, backend, account, this);
        this.inflow =
                new Inflow(outflow, handover, account, () -> socket.eventLoop().execute(this::backlogChanged));
        this.handshake = new Handshake(limits, outflow.frames(), inflow, transport);
        this.life = new Lifecycle(transport, inflow, outflow, watchdog);
        socket.config().setRecvByteBufAllocator(new ReadSizes(account));
        socket.closeFuture().addListener(closed -> account.close());
    }

    /** Closes the connection on the broker's initiative, such as at shutdown. Callable from any thread. */
    public ChannelFuture end(Refusal reason) {
        socket.eventLoop().execute(() -> life.close(reason, Method.NO_ID));
        return socket.closeFuture();
    }

    /** Resumes reading if this connection is a blocked publisher. Callable from any thread. */
    public void unblock() {
        socket.eventLoop().execute(() -> {
            if (isBlocked()) {
                setBlocked(null);
                readAgain.run();
            }
        });
    }

    /**
     * Starts the login timeout.
     *
     * @param rereader calls {@link #read} again with the bytes that it left unread
     */
    void opened(Runnable rereader) {
        readAgain = rereader;
        input.set(idleBytes);
        watchdog.expect(
                limits.loginTimeout(),
                () -> refuse(ReplyCode.CONNECTION_FORCED.because(
                        "no login within login-timeout " + limits.loginTimeout().toMillis() + " ms")));
    }

    /** Handles every whole frame in the buffer, unless the connection is blocked or has to wait for memory. */
    void read(ByteBuffer in) {
        watchdog.heard();
        if (life.is(Phase.AWAITING_HEADER) && in.remaining() >= PROTOCOL.limit()) {
            acceptHeader(Wire.take(in, PROTOCOL.limit()));
        }
        try {
            while (life.phase().readsFrames() && !isBlocked() && !awaitsMemory && readFrame(in)) {}
        } catch (Refusal unframed) {
            refuse(unframed);
            life.hangUp();
        }
        if (life.is(Phase.DEAF)) {
            in.position(in.limit());
        }
    }

    /** Ends a read: submits its commands, and counts the buffer that is kept for the unread bytes. */
    void readCompleted(int unreadBytes) {
        inflow.flush();
        long unfinishedBytes =
                channels == null ? unreadBytes : channels.heldBytes() + Math.max(unreadBytes, channels.expectedBytes());
        input.set(idleBytes + handshake.heldBytes() + unfinishedBytes);
        backlogChanged();
    }

    void writabilityChanged() {
        if (socket.isWritable()) {
            outflow.resume();
        }
    }

    void failed(Throwable cause) {
        log.failed(cause);
        life.hangUp();
    }

    void socketClosed() {
        life.socketClosed();
    }

    @Override
    public void write(Output output) {
        if (output.event() instanceof Event.Refused refused) {
            refused(output, refused.refusal());
        } else if (output.event() instanceof Event.UserFound found) {
            authenticate(found.user());
        } else {
            Events.write(output, outflow.frames());
            answered(output);
        }
    }

    @Override
    public void tellEngine(Request request) {
        inflow.submit(request, Method.NO_ID);
    }

    @Override
    public void backlogChanged() {
        boolean wanted =
                !life.is(Phase.OPEN) || (!blocked && !awaitsMemory && !outflow.isBacklogged() && inflow.hasRoom());
        if (wanted != socket.config().isAutoRead()) {
            socket.config().setAutoRead(wanted);
        }
    }

    @Override
    public void refuse(Refusal refusal) {
        refuse(refusal, Method.NO_ID);
    }

    @Override
    public void hangUp() {
        life.hangUp();
    }

    private void acceptHeader(ByteBuffer header) {
        if (header.equals(PROTOCOL) || header.equals(FORMER_PROTOCOL)) {
            life.enter(Phase.OPENING);
            handshake.start(backend.version());
            outflow.flush();
        } else {
            log.wrongHeader(Wire.copy(header));
            socket.write(Unpooled.wrappedBuffer(PROTOCOL), socket.voidPromise());
            life.hangUp();
        }
    }

    /** Returns false if the buffer has no whole frame, or if the frame has to wait. */
    private boolean readFrame(ByteBuffer in) {
        int start = in.position();
        Frame frame = Frame.read(in, handshake.frameMax());
        if (frame == null) {
            return false;
        }
        String blockedReason = publisherBlock.reason();
        if (blockedReason != null && life.is(Phase.OPEN) && frame.isPublish() && !frame.isPublishTo(Exchange.CONTROL)) {
            in.position(start);
            setBlocked(blockedReason);
            return false;
        }
        if (!hasMemoryFor(frame.announcedBodyBytes(), in)) {
            in.position(start);
            awaitMemory();
            return false;
        }
        try {
            accept(frame);
        } catch (Refusal refusal) {
            refuse(refusal, originOf(frame));
        } catch (BufferUnderflowException truncated) {
            refuse(ReplyCode.FRAME_ERROR.because("a field runs past the end of its frame"), originOf(frame));
        }
        return true;
    }

    /** A body that is in the read buffer already needs no more memory. */
    private boolean hasMemoryFor(long bodyBytes, ByteBuffer in) {
        return bodyBytes <= in.remaining()
                || !life.is(Phase.OPEN)
                || account.mayTake(Content.bytesToReceive(bodyBytes));
    }

    private void awaitMemory() {
        awaitsMemory = true;
        Runnable retry = () -> {
            awaitsMemory = false;
            readAgain.run();
        };
        socket.eventLoop().schedule(retry, MEMORY_RETRY_MILLIS, TimeUnit.MILLISECONDS);
    }

    private int originOf(Frame frame) {
        return channels == null ? frame.methodId() : channels.originOf(frame);
    }

    private void accept(Frame frame) {
        boolean control = frame.channel() == 0;
        if (life.is(Phase.CLOSING)) {
            life.acceptWhileClosing(frame);
        } else if (frame.type() == Frame.HEARTBEAT ? !control : control && frame.type() != Frame.METHOD) {
            throw ReplyCode.UNEXPECTED_FRAME.because("type %d on channel %d".formatted(frame.type(), frame.channel()));
        } else if (frame.type() == Frame.METHOD && control) {
            acceptControl(new Fields(frame.payload(), limits.maxHeaderNesting()));
        } else if (!control) {
            if (channels == null) {
                throw ReplyCode.UNEXPECTED_FRAME.because(
                        "a frame on channel %d while the connection is opening".formatted(frame.channel()));
            }
            channels.accept(frame);
        }
    }

    private void acceptControl(Fields in) {
        if (in.method() == Method.CONNECTION_CLOSE) {
            life.closedByClient();
        } else if (life.is(Phase.OPENING)) {
            handshake.accept(in);
        } else if (in.method() == Method.CONNECTION_UPDATE_SECRET) {
            // Only tokens are renewed this way. With a password there is nothing to do, as in RabbitMQ.
            outflow.frames().method(0, in.method().ok()).end();
            outflow.flush();
        } else if (in.method() != Method.CONNECTION_BLOCKED && in.method() != Method.CONNECTION_UNBLOCKED) {
            throw ReplyCode.CHANNEL_ERROR.because("unexpected method in connection state running");
        }
    }

    private void authenticate(@Nullable User user) {
        handshake.authenticate(backend.logins(), user).thenAcceptAsync(this::authenticated, socket.eventLoop());
    }

    private void authenticated(Optional<String> problem) {
        if (!life.is(Phase.OPENING)) {
            return;
        }
        problem.ifPresent(log::closing);
        if (problem.isEmpty()) {
            handshake.tune();
            outflow.flush();
        } else if (handshake.clientCan("authentication_failure_close")) {
            life.close(handshake.loginRefusal(), Method.NO_ID);
        } else {
            life.hangUp();
        }
    }

    private void answered(Output output) {
        if (output.origin() == Method.CONNECTION_OPEN.id() && life.is(Phase.OPENING)) {
            life.enter(Phase.OPEN);
            channels = new Channels(limits, handshake.channelMax(), inflow);
            watchdog.heartbeat(
                    handshake.heartbeatSeconds(), outflow::heartbeatIfIdle, socket.config()::isAutoRead, () -> {
                        log.closing("missed heartbeats from client, timeout: " + handshake.heartbeatSeconds() + "s");
                        Transport.abort(socket);
                    });
        } else if (output.origin() == Method.CONNECTION_CLOSE.id()) {
            life.hangUp();
        } else if (output.origin() == Method.CHANNEL_CLOSE.id() && channels != null) {
            channels.closed(output.channel());
        }
    }

    private void refused(Output output, Refusal refusal) {
        if (channels == null || refusal.code().endsConnection()) {
            refuse(refusal, output.origin());
        } else {
            // A passive declaration is how a client asks whether a queue exists, so "no" is nothing to warn of.
            if (output.origin() != Method.QUEUE_DECLARE.id() || refusal.code() != ReplyCode.NOT_FOUND) {
                log.closingChannel(output.channel(), refusal);
            }
            outflow.frames().close(output.channel(), refusal, output.origin());
            channels.closing(output.channel());
        }
    }

    private boolean isBlocked() {
        return blocked && life.is(Phase.OPEN);
    }

    private void setBlocked(@Nullable String reason) {
        blocked = reason != null;
        if (handshake.clientCan("connection.blocked")) {
            if (reason == null) {
                outflow.frames().method(0, Method.CONNECTION_UNBLOCKED).end();
            } else {
                outflow.frames()
                        .method(0, Method.CONNECTION_BLOCKED)
                        .text(reason)
                        .end();
            }
            outflow.flush();
        }
    }

    private void refuse(Refusal refusal, int methodId) {
        if (!life.is(Phase.CLOSING)) {
            log.closing(refusal.replyText());
        }
        life.close(refusal, methodId);
        // Frees unfinished messages now, since the client may be slow to answer the close.
        channels = null;
    }

    private static ByteBuffer header(int... version) {
        ByteBuffer header = ByteBuffer.allocate(8).put("AMQP".getBytes(UTF_8));
        Arrays.stream(version).forEach(part -> header.put((byte) part));
        return header.flip().asReadOnlyBuffer();
    }
}

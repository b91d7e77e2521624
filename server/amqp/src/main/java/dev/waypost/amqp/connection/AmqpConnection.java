package dev.waypost.amqp.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.amqp.wire.AmqpMethod;
import dev.waypost.amqp.wire.EventEncoder;
import dev.waypost.amqp.wire.Frame;
import dev.waypost.amqp.wire.MethodReader;
import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.budget.MemoryAccount;
import dev.waypost.engine.api.budget.MemoryCharge;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.socket.SocketChannel;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One AMQP connection from its protocol header to its close. It reads frames, passes them to the handshake or the
 * channels, and acts on the engine's answers. Bad input ends this connection only.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the socket, which is handled.
public final class AmqpConnection implements OutputWriter.Listener {
    private static final ByteBuffer PROTOCOL = header(0, 0, 9, 1);
    /** AMQP 0-9 is accepted too: it differs in nothing that clients use. */
    private static final ByteBuffer PROTOCOL_0_9 = header(1, 1, 0, 9);

    private static final long MEMORY_RETRY_MILLIS = 10;

    private final SocketChannel socket;

    private final AmqpLimits limits;
    private final AmqpBackend backend;
    /** Gives the reason while the broker blocks publishers. */
    private final Supplier<@Nullable String> publisherBlock;

    private final MemoryAccount account;

    /** The memory of the connection itself, and of its unfinished frames and messages. */
    private final MemoryCharge input;

    private final int idleBytes;
    private final ConnectionLog log;
    private final ConnectionTimer timer;
    private final OutputWriter writer;
    private final CommandSubmitter submitter;
    private final Handshake handshake;
    private final ConnectionLifecycle lifecycle;
    private @Nullable ChannelDecoder channels;
    private Runnable readAgain = () -> {};

    private boolean blocked;
    private boolean awaitsMemory;

    public AmqpConnection(
            SocketTransport transport,
            AmqpLimits limits,
            AmqpBackend backend,
            SubmissionBatcher batcher,
            Supplier<@Nullable String> publisherBlock) {
        this.socket = transport.socket();
        this.limits = limits;
        this.backend = backend;
        this.publisherBlock = publisherBlock;
        this.account =
                backend.budgets().memory().open(reason -> socket.eventLoop().execute(() -> refuse(reason)));
        this.input = new MemoryCharge(account);
        this.idleBytes = transport.idleBytes();
        this.log = new ConnectionLog(transport.client());
        this.timer = new ConnectionTimer(socket.eventLoop());
        this.writer = new OutputWriter(socket, backend.bodies(), account, this);
        this.submitter = new CommandSubmitter(
                writer, batcher, account, () -> socket.eventLoop().execute(this::backlogChanged));
        this.handshake = new Handshake(limits, writer.frames(), submitter, transport);
        this.lifecycle = new ConnectionLifecycle(transport, submitter, writer, timer);
        socket.config().setRecvByteBufAllocator(new ReadBufferAllocator(account));
        socket.closeFuture().addListener(closed -> account.close());
    }

    /** Closes the connection on the broker's initiative, such as at shutdown. Callable from any thread. */
    public ChannelFuture end(Refusal reason) {
        socket.eventLoop().execute(() -> lifecycle.close(reason, AmqpMethod.NO_ID));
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

    /** Starts the login timeout. {@code rereader} calls {@link #read} again with the bytes that it left unread. */
    void opened(Runnable rereader) {
        readAgain = rereader;
        input.set(idleBytes);
        timer.setDeadline(
                limits.loginTimeout(),
                () -> refuse(ReplyCode.CONNECTION_FORCED.because(
                        "no login within login-timeout " + limits.loginTimeout().toMillis() + " ms")));
    }

    /** Handles every whole frame in the buffer, unless the connection is blocked or has to wait for memory. */
    void read(ByteBuffer in) {
        timer.inputReceived();
        if (lifecycle.is(ConnectionPhase.AWAITING_HEADER) && in.remaining() >= PROTOCOL.limit()) {
            acceptHeader(WireStrings.take(in, PROTOCOL.limit()));
        }
        try {
            while (lifecycle.phase().readsFrames() && !isBlocked() && !awaitsMemory && readFrame(in)) {}
        } catch (Refusal unframed) {
            refuse(unframed);
            lifecycle.closeSocket();
        }
        if (lifecycle.is(ConnectionPhase.DISCARDING_INPUT)) {
            in.position(in.limit());
        }
    }

    /** Ends a read: submits its commands, and counts the buffer that is kept for the unread bytes. */
    void readCompleted(int unreadBytes) {
        submitter.flush();
        long unfinishedBytes =
                channels == null ? unreadBytes : channels.heldBytes() + Math.max(unreadBytes, channels.expectedBytes());
        input.set(idleBytes + handshake.heldBytes() + unfinishedBytes);
        backlogChanged();
    }

    void writabilityChanged() {
        if (socket.isWritable()) {
            writer.resume();
        }
    }

    void failed(Throwable cause) {
        log.failed(cause);
        lifecycle.closeSocket();
    }

    void socketClosed() {
        lifecycle.socketClosed();
    }

    @Override
    public void write(Output output) {
        if (output.event() instanceof Event.Refused refused) {
            refused(output, refused.refusal());
        } else if (output.event() instanceof Event.UserFound found) {
            authenticate(found.user());
        } else {
            EventEncoder.write(output, writer.frames());
            answered(output);
        }
    }

    @Override
    public void submit(Request request) {
        submitter.submit(request, AmqpMethod.NO_ID);
    }

    @Override
    public void backlogChanged() {
        boolean wanted = !lifecycle.is(ConnectionPhase.OPEN)
                || (!blocked && !awaitsMemory && !writer.isBacklogged() && submitter.hasRoom());
        if (wanted != socket.config().isAutoRead()) {
            socket.config().setAutoRead(wanted);
        }
    }

    @Override
    public void refuse(Refusal refusal) {
        refuse(refusal, AmqpMethod.NO_ID);
    }

    @Override
    public void closeSocket() {
        lifecycle.closeSocket();
    }

    private void acceptHeader(ByteBuffer header) {
        if (header.equals(PROTOCOL) || header.equals(PROTOCOL_0_9)) {
            lifecycle.enter(ConnectionPhase.OPENING);
            handshake.start(backend.version());
            writer.flush();
        } else {
            log.wrongHeader(WireStrings.copy(header));
            socket.write(Unpooled.wrappedBuffer(PROTOCOL), socket.voidPromise());
            lifecycle.closeSocket();
        }
    }

    /** Returns false if the buffer has no whole frame, or if the frame has to wait. */
    private boolean readFrame(ByteBuffer in) {
        int start = in.position();
        Frame frame = Frame.read(in, handshake.frameMax());
        if (frame == null) {
            return false;
        }
        String blockedReason = publisherBlock.get();
        if (blockedReason != null
                && lifecycle.is(ConnectionPhase.OPEN)
                && frame.isPublish()
                && !frame.isPublishTo(ExchangeDeclaration.CONTROL)) {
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
            refuse(refusal, methodIdOf(frame));
        } catch (BufferUnderflowException truncated) {
            refuse(ReplyCode.FRAME_ERROR.because("a field runs past the end of its frame"), methodIdOf(frame));
        }
        return true;
    }

    /** A body that is in the read buffer already needs no more memory. */
    private boolean hasMemoryFor(long bodyBytes, ByteBuffer in) {
        return bodyBytes <= in.remaining()
                || !lifecycle.is(ConnectionPhase.OPEN)
                || account.mayTake(ContentAssembler.bytesToReceive(bodyBytes));
    }

    private void awaitMemory() {
        awaitsMemory = true;
        Runnable retry = () -> {
            awaitsMemory = false;
            readAgain.run();
        };
        socket.eventLoop().schedule(retry, MEMORY_RETRY_MILLIS, TimeUnit.MILLISECONDS);
    }

    private int methodIdOf(Frame frame) {
        return channels == null ? frame.methodId() : channels.methodIdOf(frame);
    }

    private void accept(Frame frame) {
        boolean control = frame.channel() == 0;
        if (lifecycle.is(ConnectionPhase.CLOSING)) {
            lifecycle.acceptWhileClosing(frame);
        } else if (frame.type() == Frame.HEARTBEAT ? !control : control && frame.type() != Frame.METHOD) {
            throw ReplyCode.UNEXPECTED_FRAME.because("type %d on channel %d".formatted(frame.type(), frame.channel()));
        } else if (frame.type() == Frame.METHOD && control) {
            acceptControl(new MethodReader(frame.payload(), limits.maxHeaderNesting()));
        } else if (!control) {
            if (channels == null) {
                throw ReplyCode.UNEXPECTED_FRAME.because(
                        "a frame on channel %d while the connection is opening".formatted(frame.channel()));
            }
            channels.accept(frame);
        }
    }

    private void acceptControl(MethodReader in) {
        if (in.method() == AmqpMethod.CONNECTION_CLOSE) {
            lifecycle.closedByClient();
        } else if (lifecycle.is(ConnectionPhase.OPENING)) {
            handshake.accept(in);
        } else if (in.method() == AmqpMethod.CONNECTION_UPDATE_SECRET) {
            // Only tokens are renewed this way. With a password there is nothing to do, as in RabbitMQ.
            writer.frames().method(0, in.method().ok()).end();
            writer.flush();
        } else if (in.method() != AmqpMethod.CONNECTION_BLOCKED && in.method() != AmqpMethod.CONNECTION_UNBLOCKED) {
            throw ReplyCode.CHANNEL_ERROR.because("unexpected method in connection state running");
        }
    }

    private void authenticate(@Nullable User user) {
        handshake.authenticate(backend.loginVerifier(), user).thenAcceptAsync(this::authenticated, socket.eventLoop());
    }

    private void authenticated(Optional<String> problem) {
        if (!lifecycle.is(ConnectionPhase.OPENING)) {
            return;
        }
        problem.ifPresent(log::closing);
        if (problem.isEmpty()) {
            handshake.tune();
            writer.flush();
        } else if (handshake.clientSupports("authentication_failure_close")) {
            lifecycle.close(handshake.loginRefusal(), AmqpMethod.NO_ID);
        } else {
            lifecycle.closeSocket();
        }
    }

    private void answered(Output output) {
        if (output.correlation() == AmqpMethod.CONNECTION_OPEN.id() && lifecycle.is(ConnectionPhase.OPENING)) {
            lifecycle.enter(ConnectionPhase.OPEN);
            channels = new ChannelDecoder(limits, handshake.channelMax(), submitter);
            timer.startHeartbeats(
                    handshake.heartbeatSeconds(), writer::heartbeatIfIdle, socket.config()::isAutoRead, () -> {
                        log.closing("missed heartbeats from client, timeout: " + handshake.heartbeatSeconds() + "s");
                        SocketTransport.abort(socket);
                    });
        } else if (output.correlation() == AmqpMethod.CONNECTION_CLOSE.id()) {
            lifecycle.closeSocket();
        } else if (output.correlation() == AmqpMethod.CHANNEL_CLOSE.id() && channels != null) {
            channels.closed(output.channel());
        }
    }

    private void refused(Output output, Refusal refusal) {
        if (channels == null || refusal.code().endsConnection()) {
            refuse(refusal, output.correlation());
        } else {
            // A passive declaration is how a client asks whether a queue exists, so "no" is nothing to warn of.
            if (output.correlation() != AmqpMethod.QUEUE_DECLARE.id() || refusal.code() != ReplyCode.NOT_FOUND) {
                log.closingChannel(output.channel(), refusal);
            }
            writer.frames().close(output.channel(), refusal, output.correlation());
            channels.closing(output.channel());
        }
    }

    private boolean isBlocked() {
        return blocked && lifecycle.is(ConnectionPhase.OPEN);
    }

    private void setBlocked(@Nullable String reason) {
        blocked = reason != null;
        if (handshake.clientSupports("connection.blocked")) {
            if (reason == null) {
                writer.frames().method(0, AmqpMethod.CONNECTION_UNBLOCKED).end();
            } else {
                writer.frames()
                        .method(0, AmqpMethod.CONNECTION_BLOCKED)
                        .text(reason)
                        .end();
            }
            writer.flush();
        }
    }

    private void refuse(Refusal refusal, int methodId) {
        if (!lifecycle.is(ConnectionPhase.CLOSING)) {
            log.closing(refusal.replyText());
        }
        lifecycle.close(refusal, methodId);
        // Frees unfinished messages now, since the client may be slow to answer the close.
        channels = null;
    }

    private static ByteBuffer header(int... version) {
        ByteBuffer header = ByteBuffer.allocate(8).put("AMQP".getBytes(UTF_8));
        Arrays.stream(version).forEach(part -> header.put((byte) part));
        return header.flip().asReadOnlyBuffer();
    }
}

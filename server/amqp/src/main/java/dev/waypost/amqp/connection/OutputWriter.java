package dev.waypost.amqp.connection;

import dev.waypost.amqp.wire.AmqpMethod;
import dev.waypost.amqp.wire.EventEncoder;
import dev.waypost.amqp.wire.FrameWriter;
import dev.waypost.engine.api.budget.FlowWindow;
import dev.waypost.engine.api.budget.MemoryAccount;
import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.SplitBodyReader;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * Writes the engine's outputs (confirms, deliveries and replies) to one connection's socket, in order and with one
 * flush for all that have arrived. The body of a split message is streamed from the journal as fast as the socket takes
 * it, and later outputs wait behind it. The {@link ClientPeer} methods are called from the engine's and the log's
 * threads.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the socket, which is handled.
final class OutputWriter implements ClientPeer {
    private static final int PARTS_PER_READ = 2;

    /** Roughly what an output, or a write that the socket has not taken, costs beyond its bytes. */
    private static final int OVERHEAD_BYTES = 256;

    /** For messages that the engine has dispatched and the socket has not taken yet. */
    private static final int SEND_WINDOW_BYTES = 2 << 20;

    /** More than deliveries alone can hold, so that a consumer's acks are always read. */
    private static final int BACKLOG_BYTES = 4 << 20;

    private static final int MAX_HELD_BYTES = 64 << 20;

    private final Channel socket;
    private final SplitBodyReader bodies;
    private final MemoryAccount account;
    private final Listener listener;
    private final FlowWindow window;
    private final FrameWriter frames;
    private final ConcurrentLinkedQueue<List<Output>> arrived = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean drainScheduled = new AtomicBoolean();
    private final ArrayDeque<Output> waiting = new ArrayDeque<>();
    /** The memory of the outputs that have arrived from the engine and that the socket has not taken yet. */
    private long heldBytes;

    private ChannelFuture lastWrite;
    private long unflushedWindowBytes;
    private long unflushedHeldBytes;
    private long unflushedBufferBytes;
    private boolean streaming;
    private boolean ending;
    private boolean stopped;
    private boolean wroteSinceHeartbeat;

    OutputWriter(Channel socket, SplitBodyReader bodies, MemoryAccount account, Listener listener) {
        this.socket = socket;
        this.bodies = bodies;
        this.account = account;
        this.listener = listener;
        this.lastWrite = socket.newSucceededFuture();
        this.window = new FlowWindow(account, SEND_WINDOW_BYTES, 50);
        this.frames = new FrameWriter(socket.alloc(), full -> socket.write(counted(full), socket.voidPromise()));
    }

    @Override
    public void send(List<Output> outputs) {
        arrived.add(outputs);
        resume();
    }

    /** Schedules a write of the waiting outputs. Callable from any thread. */
    void resume() {
        if (drainScheduled.compareAndSet(false, true)) {
            socket.eventLoop().execute(this::drain);
        }
    }

    @Override
    public boolean hasRoom() {
        return window.hasRoom();
    }

    @Override
    public void reserve(Message message) {
        window.reserve(windowBytesOf(message));
        account.add(heldBytesOf(message));
    }

    @Override
    public boolean hasMemoryFor(int storedBytes, int splitBodyBytes) {
        return account.mayTake(storedBytes + (splitBodyBytes > 0 ? bytesInTransit(splitBodyBytes) : 0));
    }

    @Override
    public MemoryAccount account() {
        return account;
    }

    @Override
    public Executor thread() {
        return socket.eventLoop();
    }

    /** For frames that do not come from the engine. Follow them with a {@link #flush}. */
    FrameWriter frames() {
        return frames;
    }

    ChannelFuture flush() {
        wroteSinceHeartbeat = true;
        lastWrite = socket.writeAndFlush(counted(lastWrite.isDone() ? frames.take() : frames.takeCompact()));
        if (!lastWrite.isDone() && !streaming && unflushedBufferBytes > 0) {
            // Frames that are no output of the engine, such as heartbeats, pile up too and have to be counted.
            long uncounted = Math.max(0, unflushedBufferBytes + OVERHEAD_BYTES - unflushedHeldBytes);
            account.add(uncounted);
            heldBytes += uncounted;
            unflushedHeldBytes += uncounted;
        }
        long windowBytes = unflushedWindowBytes;
        long bytes = unflushedHeldBytes;
        unflushedWindowBytes = 0;
        unflushedHeldBytes = 0;
        unflushedBufferBytes = 0;
        return bytes == 0 ? lastWrite : lastWrite.addListener(done -> release(windowBytes, bytes));
    }

    void heartbeatIfIdle() {
        if (!wroteSinceHeartbeat) {
            frames.heartbeat();
            flush();
        }
        wroteSinceHeartbeat = false;
    }

    /** Whether the client has left so many answers unread that the broker should stop reading its requests. */
    boolean isBacklogged() {
        return heldBytes > BACKLOG_BYTES;
    }

    /** Lifts the send window once the client has sent its close, so that the engine does not wait for it to read. */
    void liftWindow() {
        window.setMaxBytes(FlowWindow.UNLIMITED);
    }

    /** Drops every output from now on. */
    void stop() {
        stopped = true;
        waiting.clear();
        liftWindow();
    }

    private void drain() {
        drainScheduled.set(false);
        for (List<Output> outputs = arrived.poll(); outputs != null; outputs = arrived.poll()) {
            if (!stopped) {
                enqueue(outputs);
                limitDirectReplies(outputs);
            }
        }
        writeWaiting();
    }

    private void enqueue(List<Output> outputs) {
        long answerBytes = 0;
        for (Output output : outputs) {
            waiting.addLast(output);
            if (output.event() instanceof Event.WithMessage carrier) {
                heldBytes += heldBytesOf(carrier.message());
            } else {
                answerBytes += OVERHEAD_BYTES;
                ending |= endsConnection(output);
            }
        }
        heldBytes += answerBytes;
        account.add(answerBytes);
    }

    private static boolean endsConnection(Output output) {
        return output.correlation() == AmqpMethod.CONNECTION_CLOSE.id()
                || (output.event() instanceof Event.Refused refused
                        && refused.refusal().code().endsConnection());
    }

    /**
     * Closes a client that leaves too many direct replies unread. They come from other connections and wait in no
     * queue, so neither the send window nor a pause in reading would bound them.
     */
    private void limitDirectReplies(List<Output> outputs) {
        if (heldBytes > MAX_HELD_BYTES
                && outputs.stream().anyMatch(output -> output.event() instanceof Event.Delivered)) {
            listener.refuse(ReplyCode.RESOURCE_ERROR.because(
                    "more than " + MAX_HELD_BYTES + " bytes of direct replies are unread"));
        }
    }

    /** Outputs stay in {@code waiting} while the socket is full: there they can still be dropped, but not in Netty. */
    private void writeWaiting() {
        while (!streaming && !waiting.isEmpty() && (ending || socket.isWritable())) {
            Output output = waiting.removeFirst();
            if (output.event() instanceof Event.WithMessage carrier) {
                writeMessage(output, carrier.message());
            } else {
                unflushedHeldBytes += OVERHEAD_BYTES;
                listener.write(output);
            }
        }
        flush();
        listener.backlogChanged();
    }

    private void writeMessage(Output output, Message message) {
        EventEncoder.write(output, frames);
        if (message.isSplit()) {
            streaming = true;
            stream(output.channel(), message, 0);
        } else {
            countWritten(message);
        }
    }

    private void countWritten(Message message) {
        unflushedWindowBytes += windowBytesOf(message);
        unflushedHeldBytes += heldBytesOf(message);
    }

    private static int windowBytesOf(Message message) {
        return message.totalBytes() + OVERHEAD_BYTES;
    }

    private static int heldBytesOf(Message message) {
        return message.stored().length + OVERHEAD_BYTES + (message.isSplit() ? bytesInTransit(message.bodyBytes()) : 0);
    }

    /** How much of a split body is in memory at a time. */
    private static int bytesInTransit(int bodyBytes) {
        return Math.min(bodyBytes, PARTS_PER_READ * Message.MAX_PART_BYTES);
    }

    private ByteBuf counted(ByteBuf buffer) {
        unflushedBufferBytes += buffer.capacity();
        return buffer;
    }

    private void stream(int channel, Message message, int firstPart) {
        if (firstPart == message.partCount()) {
            streaming = false;
            countWritten(message);
            listener.submit(new Request.SplitBodySent());
            writeWaiting();
            return;
        }
        int end = Math.min(message.partCount(), firstPart + PARTS_PER_READ);
        Consumer<List<byte[]>> write = parts -> {
            if (parts.size() < end - firstPart) {
                listener.closeSocket();
            } else if (!stopped) {
                parts.forEach(part -> frames.body(channel, ByteBuffer.wrap(part)));
                flush().addListener(done -> stream(channel, message, end));
            }
        };
        bodies.read(message, firstPart, end, parts -> socket.eventLoop().execute(() -> write.accept(parts)));
    }

    private void release(long windowBytes, long bytes) {
        boolean wasBacklogged = isBacklogged();
        heldBytes -= bytes;
        account.add(-bytes);
        if (wasBacklogged) {
            listener.backlogChanged();
        }
        if (windowBytes > 0 && window.release(windowBytes)) {
            listener.submit(new Request.Drained());
        }
    }

    interface Listener {
        /** Writes an output that carries no message, and acts on it. */
        void write(Output output);

        void submit(Request request);

        void backlogChanged();

        /** Closes the socket in the middle of a message, where no {@code connection.close} can be sent. */
        void closeSocket();

        /** Closes the connection, and tells the client why. */
        void refuse(Refusal refusal);
    }
}

package dev.waypost.amqp.connection;

import dev.waypost.amqp.wire.Events;
import dev.waypost.amqp.wire.FrameWriter;
import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Output;
import dev.waypost.engine.client.Peer;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.ReplyCode;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Writes the engine's outputs to the socket in order, with one flush for all that have arrived. The body of a split
 * message is read from the journal as the socket takes it, and later outputs wait behind it.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the socket, and that is heard of.
final class Outflow implements Peer {
    private static final int PARTS_PER_READ = 2;
    private static final int MAX_WAITING_OUTPUTS = 20_000;
    /** Above the most that deliveries can take, so that a consumer's acks are always read. */
    private static final int BACKLOG_BYTES = 8 << 20;

    private static final int MAX_HELD_BYTES = 64 << 20;

    private final Channel socket;
    private final Backend backend;
    private final Listener listener;
    private final SendWindow window;
    private final FrameWriter frames;
    private final ConcurrentLinkedQueue<List<Output>> arrived = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean drainIsDue = new AtomicBoolean();
    private final ArrayDeque<Output> waiting = new ArrayDeque<>();
    /** What unsent messages take in memory, from when they are decided. The parts of a split body take none. */
    private final AtomicLong heldBytes = new AtomicLong();

    private ChannelFuture lastWrite;
    private long unflushedWeight;
    private long unflushedHeldBytes;
    private boolean streaming;
    private boolean stopped;
    private boolean wroteSinceAsked;

    Outflow(Channel socket, Backend backend, Pressure pressure, Listener listener) {
        this.socket = socket;
        this.backend = backend;
        this.listener = listener;
        this.lastWrite = socket.newSucceededFuture();
        this.window = new SendWindow(pressure);
        this.frames = new FrameWriter(socket.alloc(), full -> socket.write(full, socket.voidPromise()));
    }

    @Override
    public void send(List<Output> outputs) {
        arrived.add(outputs);
        if (drainIsDue.compareAndSet(false, true)) {
            socket.eventLoop().execute(this::drain);
        }
    }

    @Override
    public boolean hasRoom() {
        return window.hasRoom();
    }

    @Override
    public void reserve(Message message) {
        window.reserve(message);
        heldBytes.addAndGet(heldBytesOf(message));
    }

    /** For frames that do not come from the engine. Follow them with a {@link #flush}. */
    FrameWriter frames() {
        return frames;
    }

    ChannelFuture flush() {
        wroteSinceAsked = true;
        ChannelFuture written = socket.writeAndFlush(lastWrite.isDone() ? frames.take() : frames.takeCompact());
        lastWrite = written;
        long weight = unflushedWeight;
        long bytes = unflushedHeldBytes;
        unflushedWeight = 0;
        unflushedHeldBytes = 0;
        return weight == 0 ? written : written.addListener(done -> release(weight, bytes));
    }

    void heartbeatIfIdle() {
        if (!wroteSinceAsked) {
            frames.heartbeat();
            flush();
        }
        wroteSinceAsked = false;
    }

    /** Whether the client lets so many answers pile up that it should not be allowed to ask for more. */
    boolean isBacklogged() {
        return !socket.isWritable() || waiting.size() > MAX_WAITING_OUTPUTS || heldBytes.get() > BACKLOG_BYTES;
    }

    /** The client has said goodbye, and the engine need not wait for it to read. */
    void openWindow() {
        window.close();
    }

    /** Drops every output from now on. */
    void stop() {
        stopped = true;
        waiting.clear();
        window.close();
    }

    private void drain() {
        drainIsDue.set(false);
        for (List<Output> outputs = arrived.poll(); outputs != null; outputs = arrived.poll()) {
            if (!stopped) {
                waiting.addAll(outputs);
                limitDirectReplies(outputs);
            }
        }
        writeWaiting();
    }

    /** They wait in no queue and come from other connections, so neither the window nor a pause in reading helps. */
    private void limitDirectReplies(List<Output> outputs) {
        if (heldBytes.get() > MAX_HELD_BYTES
                && outputs.stream().anyMatch(output -> output.event() instanceof Event.Delivered)) {
            listener.refuse(ReplyCode.RESOURCE_ERROR.because(
                    "more than " + MAX_HELD_BYTES + " bytes of direct replies are unread"));
        }
    }

    private void writeWaiting() {
        while (!streaming && !waiting.isEmpty()) {
            Output output = waiting.removeFirst();
            if (output.event() instanceof Event.WithMessage carrier) {
                writeMessage(output, carrier.message());
            } else {
                listener.write(output);
            }
        }
        flush();
        listener.backlogChanged();
    }

    private void writeMessage(Output output, Message message) {
        Events.write(output, frames);
        if (message.isSplit()) {
            streaming = true;
            stream(output.channel(), message, 0);
        } else {
            countWritten(message);
        }
    }

    private void countWritten(Message message) {
        unflushedWeight += SendWindow.weightOf(message);
        unflushedHeldBytes += heldBytesOf(message);
    }

    private static int heldBytesOf(Message message) {
        return message.stored().length + SendWindow.MESSAGE_OVERHEAD_BYTES;
    }

    private void stream(int channel, Message message, int firstPart) {
        if (firstPart == message.partCount()) {
            streaming = false;
            countWritten(message);
            listener.tellEngine(new Request.SplitBodySent());
            writeWaiting();
            return;
        }
        int end = Math.min(message.partCount(), firstPart + PARTS_PER_READ);
        backend.bodies()
                .read(
                        message,
                        firstPart,
                        end,
                        parts -> socket.eventLoop().execute(() -> {
                            if (parts.size() < end - firstPart) {
                                socket.close();
                            } else if (!stopped) {
                                parts.forEach(part -> frames.body(channel, ByteBuffer.wrap(part)));
                                flush().addListener(done -> stream(channel, message, end));
                            }
                        }));
    }

    private void release(long weight, long bytes) {
        if (heldBytes.getAndAdd(-bytes) > BACKLOG_BYTES) {
            listener.backlogChanged();
        }
        if (window.release(weight)) {
            listener.tellEngine(new Request.Drained());
        }
    }

    interface Listener {
        /** Writes an output that carries no message, and acts on it. */
        void write(Output output);

        void tellEngine(Request request);

        void backlogChanged();

        /** Ends the connection. */
        void refuse(Refusal refusal);
    }
}

package dev.waypost.cluster.peer;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.flush.FlushConsolidationHandler;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection between two nodes that carries whole frames, in order. Any thread may send. Frames are taken either by
 * a {@link Receiver}, or by one thread at a time that blocks in {@link #receive}.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, and the receiver hears of that.
public final class PeerLink implements AutoCloseable {
    public static final int MAX_FRAME_BYTES = 8 << 20;

    private static final Logger LOG = LoggerFactory.getLogger(PeerLink.class);
    private static final int MAX_UNREAD_FRAMES = 4;
    private static final int MAX_FRAMES_A_FLUSH = 256;

    private final SocketChannel channel;
    private final FrameDecoder decoder = new FrameDecoder(this);
    private final AtomicLong backlogBytes = new AtomicLong();
    private final ArrayDeque<byte[]> unread = new ArrayDeque<>();
    private @Nullable CompletableFuture<byte[]> awaited;
    private @Nullable Receiver receiver;
    private @Nullable IOException endCause;
    private boolean isPaused;

    /** Called on the link's thread, which other links share, so it must not block. An exception closes the link. */
    public interface Receiver {
        /** The array is the receiver's to keep. */
        void onFrame(byte[] frame);

        /** Called once, after the last frame, whichever side has closed the link. */
        default void onClosed(IOException cause) {}
    }

    PeerLink(SocketChannel channel) {
        this.channel = channel;
        // Frames that are sent close together share TLS records and a system call.
        channel.pipeline().addLast(new FlushConsolidationHandler(MAX_FRAMES_A_FLUSH, true), decoder);
        whenClosed(() -> end(new EOFException("the connection was closed")));
    }

    /** Waits for a future of this package on a thread that may block. */
    public static <T> T await(Future<T> future, Duration timeout) throws IOException {
        try {
            return future.get(timeout.toMillis(), MILLISECONDS);
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        } catch (TimeoutException silent) {
            throw new IOException("no answer within " + timeout.toMillis() + " ms", silent);
        } catch (ExecutionException failed) {
            Throwable cause = requireNonNullElse(failed.getCause(), failed);
            throw new IOException(requireNonNullElse(cause.getMessage(), cause.toString()), cause);
        }
    }

    /** Sends the parts as one frame, and returns at once. They are not copied, so they must not change afterwards. */
    public void send(byte[]... parts) {
        write(Unpooled.wrappedBuffer(parts));
    }

    /** The same for the remaining bytes of buffers, whose positions stay as they are. */
    public void send(List<ByteBuffer> parts) {
        write(Unpooled.wrappedBuffer(parts.size(), parts.toArray(ByteBuffer[]::new)));
    }

    /** Blocks until the socket has taken the frame. */
    public void sendAndWait(Duration timeout, byte[]... parts) throws IOException {
        await(write(Unpooled.wrappedBuffer(parts)), timeout);
    }

    /** What has been sent, and not yet taken by the socket. Keeping it bounded is the sender's job. */
    public long backlogBytes() {
        return backlogBytes.get();
    }

    /** Runs the task on the link's thread once the socket has taken all frames sent so far, or has closed. */
    public void whenSent(Runnable task) {
        channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(sent -> task.run());
    }

    /** Runs the task on the link's thread once the socket has closed, which may be before its last frames are taken. */
    public void whenClosed(Runnable task) {
        channel.closeFuture().addListener(closed -> task.run());
    }

    /** Gives the receiver every frame that has not been taken yet. */
    public synchronized void receiveWith(Receiver wanted) {
        receiver = wanted;
        loop().execute(this::drain);
    }

    /** Holds back the receiver's frames. The socket is then not read, so the sender's backlog grows. */
    public synchronized void pause() {
        isPaused = true;
        channel.config().setAutoRead(false);
    }

    public synchronized void resume() {
        if (isPaused) {
            isPaused = false;
            loop().execute(this::drain);
        }
    }

    public byte[] receive(Duration timeout) throws IOException {
        return await(next(), timeout);
    }

    public boolean isOpen() {
        return channel.isActive();
    }

    public EventLoop loop() {
        return channel.eventLoop();
    }

    /** Drops the frames that have not been taken, here or by the socket. {@link #whenSent} waits for the latter. */
    @Override
    public void close() {
        synchronized (this) {
            unread.clear();
        }
        fail(new EOFException("the connection was closed"));
    }

    /** Call it on the channel's thread. */
    void markAuthenticated() {
        decoder.markAuthenticated();
    }

    synchronized CompletableFuture<byte[]> next() {
        byte[] frame = unread.pollFirst();
        if (frame != null) {
            channel.config().setAutoRead(true);
            return completedFuture(frame);
        }
        if (endCause != null) {
            return failedFuture(endCause);
        }
        awaited = new CompletableFuture<>();
        return awaited;
    }

    void deliver(byte[] frame) {
        CompletableFuture<byte[]> waiting;
        synchronized (this) {
            waiting = awaited;
            awaited = null;
            if (waiting == null && endCause == null) {
                unread.addLast(frame);
            }
        }
        if (waiting == null) {
            drain();
        } else {
            waiting.complete(frame);
        }
    }

    void fail(IOException cause) {
        end(cause);
        channel.close();
    }

    private ChannelFuture write(ByteBuf frame) {
        int length = frame.readableBytes();
        if (length > MAX_FRAME_BYTES) {
            throw new IllegalArgumentException("a frame of %d bytes is over %d".formatted(length, MAX_FRAME_BYTES));
        }
        backlogBytes.addAndGet(length);
        return channel.writeAndFlush(Unpooled.wrappedBuffer(Unpooled.copyInt(length), frame))
                .addListener(written -> {
                    backlogBytes.addAndGet(-length);
                    if (!written.isSuccess()) {
                        channel.close();
                    }
                });
    }

    /** Fails this and every later receive, with the first cause. */
    private void end(IOException cause) {
        CompletableFuture<byte[]> waiting;
        synchronized (this) {
            endCause = requireNonNullElse(endCause, cause);
            waiting = awaited;
            awaited = null;
            if (receiver != null && !loop().isShutdown()) {
                loop().execute(this::drain);
            }
        }
        if (waiting != null) {
            waiting.completeExceptionally(cause);
        }
    }

    private void drain() {
        try {
            for (Runnable callback = nextCallback(); callback != null; callback = nextCallback()) {
                callback.run();
            }
        } catch (RuntimeException failed) {
            LOG.error("closing the link to {}", channel.remoteAddress(), failed);
            close();
        }
    }

    /** What the receiver is to be told next, outside the lock. */
    private synchronized @Nullable Runnable nextCallback() {
        Receiver target = receiver;
        IOException cause = endCause;
        if (target != null && !isPaused && !unread.isEmpty()) {
            byte[] frame = unread.removeFirst();
            return () -> target.onFrame(frame);
        }
        if (target != null && unread.isEmpty() && cause != null) {
            receiver = null;
            return () -> target.onClosed(cause);
        }
        channel.config().setAutoRead(!isPaused && unread.size() < MAX_UNREAD_FRAMES);
        return null;
    }
}

package dev.waypost.cluster.peer;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.apache.ratis.thirdparty.io.netty.buffer.ByteBuf;
import org.apache.ratis.thirdparty.io.netty.buffer.Unpooled;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelFutureListener;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelHandlerContext;
import org.apache.ratis.thirdparty.io.netty.channel.EventLoop;
import org.apache.ratis.thirdparty.io.netty.channel.socket.SocketChannel;
import org.apache.ratis.thirdparty.io.netty.handler.codec.ByteToMessageDecoder;
import org.jspecify.annotations.Nullable;

/** A connection between two nodes that carries whole frames. Usable from any thread, by one receiver at a time. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, and the receiver hears of that.
public final class PeerLink extends ByteToMessageDecoder implements AutoCloseable {
    private static final int MAX_UNAUTHENTICATED_FRAME_BYTES = 32 << 10;
    private static final int MAX_FRAME_BYTES = 8 << 20;
    private static final int MAX_UNREAD_FRAMES = 4;

    private final SocketChannel channel;
    private final ArrayDeque<byte[]> unread = new ArrayDeque<>();
    private @Nullable CompletableFuture<byte[]> receiver;
    private @Nullable IOException endCause;
    private volatile int maxFrameBytes = MAX_UNAUTHENTICATED_FRAME_BYTES;

    PeerLink(SocketChannel channel) {
        this.channel = channel;
        channel.closeFuture().addListener(closed -> end(new EOFException("the connection was closed")));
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

    /** Sends the parts as one frame, and returns at once. */
    public void send(byte[]... parts) {
        write(parts);
    }

    /** Blocks until the socket has taken the frame. */
    public void sendAndWait(Duration timeout, byte[]... parts) throws IOException {
        await(write(parts), timeout);
    }

    private Future<Void> write(byte[]... parts) {
        ByteBuf frame = Unpooled.wrappedBuffer(parts);
        channel.write(Unpooled.copyInt(frame.readableBytes()));
        return channel.writeAndFlush(frame).addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
    }

    public byte[] receive(Duration timeout) throws IOException {
        return await(next(), timeout);
    }

    public boolean isOpen() {
        return channel.isActive();
    }

    /** Stops framing, and returns the raw socket. Call it on the channel's thread. */
    public SocketChannel detach() {
        channel.config().setAutoRead(false);
        channel.pipeline().remove(this);
        return channel;
    }

    public EventLoop loop() {
        return channel.eventLoop();
    }

    @Override
    public void close() {
        channel.close();
    }

    /** Netty's decoder would ask for more bytes, whether or not the frames are being taken. */
    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        discardSomeReadBytes();
        context.fireChannelReadComplete();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        end(new IOException(cause.getMessage(), cause));
        channel.close();
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> unused) throws IOException {
        if (in.readableBytes() < Integer.BYTES) {
            return;
        }
        int length = in.getInt(in.readerIndex());
        if (length < 0 || length > maxFrameBytes) {
            in.skipBytes(in.readableBytes());
            throw new IOException("it is no Waypost node, or only one side uses TLS");
        }
        if (in.readableBytes() >= Integer.BYTES + length) {
            byte[] frame = new byte[length];
            in.skipBytes(Integer.BYTES).readBytes(frame);
            deliver(frame);
        }
    }

    public SocketChannel channel() {
        return channel;
    }

    void markAuthenticated() {
        maxFrameBytes = MAX_FRAME_BYTES;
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
        receiver = new CompletableFuture<>();
        return receiver;
    }

    private void deliver(byte[] frame) {
        CompletableFuture<byte[]> waiting;
        synchronized (this) {
            waiting = receiver;
            receiver = null;
            if (waiting == null) {
                unread.addLast(frame);
                channel.config().setAutoRead(unread.size() < MAX_UNREAD_FRAMES);
                return;
            }
        }
        waiting.complete(frame);
    }

    /** Fails this and every later receive. Later receives report the first cause. */
    void end(IOException cause) {
        CompletableFuture<byte[]> waiting;
        synchronized (this) {
            endCause = requireNonNullElse(endCause, cause);
            waiting = receiver;
            receiver = null;
        }
        if (waiting != null) {
            waiting.completeExceptionally(cause);
        }
    }
}

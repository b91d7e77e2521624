package dev.waypost.amqp.connection;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.ReferenceCountUtil;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * Closing a socket with unread input resets it, and the client may never see the last bytes sent. So this handler,
 * which lies beneath TLS, turns every close into a shutdown of the output, and discards input until the client closes.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The socket is closed in time, whatever fails.
final class LingeringClose extends ChannelDuplexHandler {
    private static final Duration LINGER_TIMEOUT = Duration.ofSeconds(3);

    private final SocketChannel socket;
    private final Runnable whenLingering;
    private boolean lingering;

    LingeringClose(SocketChannel socket, Runnable whenLingering) {
        this.socket = socket;
        this.whenLingering = whenLingering;
    }

    @Override
    public void close(ChannelHandlerContext context, ChannelPromise promise) {
        socket.closeFuture().addListener(closed -> promise.trySuccess());
        if (!lingering && socket.isOpen()) {
            lingering = true;
            whenLingering.run();
            Future<?> limit = context.executor()
                    .schedule(() -> context.close(), LINGER_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
            socket.closeFuture().addListener(closed -> limit.cancel(false));
            socket.config().setAutoRead(true);
            context.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(written -> socket.shutdownOutput());
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        if (lingering) {
            ReferenceCountUtil.release(bytes);
        } else {
            context.fireChannelRead(bytes);
        }
    }
}

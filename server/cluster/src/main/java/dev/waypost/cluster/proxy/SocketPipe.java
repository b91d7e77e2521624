package dev.waypost.cluster.proxy;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waypost.cluster.peer.WindowedReadAllocator;
import dev.waypost.engine.api.budget.FileDescriptorBudget;
import dev.waypost.engine.api.budget.MemoryAccount;
import dev.waypost.engine.api.budget.WorkMemory;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.SslHandler;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Copies one socket's bytes to another, no faster than the target takes them. Both sockets are on the same thread. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes its socket, and then the other is closed.
final class SocketPipe extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(SocketPipe.class);

    /** How long one direction may go on after the other has ended. */
    private static final long LINGER_MILLIS = 5000;

    private static final int MAX_UNWRITTEN_BYTES = 64 << 10;

    /** Two sockets with their pipelines. */
    private static final int IDLE_BYTES = 2 << 10;

    private static final int TLS_BYTES = 16 << 10;

    private final SocketChannel source;
    private final SocketChannel target;
    private final MemoryAccount account;
    private int unwrittenBytes;

    private SocketPipe(SocketChannel source, SocketChannel target, MemoryAccount account) {
        this.source = source;
        this.target = target;
        this.account = account;
    }

    /** Takes the descriptors of a client's socket and of the one that it will be joined to. Null if there are none. */
    static FileDescriptorBudget.@Nullable Lease lease(SocketChannel client, FileDescriptorBudget descriptors) {
        FileDescriptorBudget.Lease lease = descriptors.take(2, client::close);
        if (lease != null) {
            client.closeFuture().addListener(closed -> lease.close());
        }
        return lease;
    }

    static void join(SocketChannel client, SocketChannel broker, WorkMemory memory) {
        // The bytes are not understood here, so the client cannot be told.
        MemoryAccount account = memory.open(reason -> {
            LOG.warn("closing the forwarded connection of {}: {}", client.remoteAddress(), reason.getMessage());
            client.close();
            broker.close();
        });
        client.closeFuture().addListener(first -> broker.closeFuture().addListener(second -> account.close()));
        client.pipeline().addLast(new SocketPipe(client, broker, account));
        broker.pipeline().addLast(new SocketPipe(broker, client, account));
        account.add(IDLE_BYTES + (client.pipeline().get(SslHandler.class) == null ? 0 : TLS_BYTES));
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        source.closeFuture().addListener(closed -> whenWritten(target::close));
        source.config().<WindowedReadAllocator>getRecvByteBufAllocator().stayWithin(account);
        source.config().setAllowHalfClosure(true).setAutoRead(true);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        ByteBuf buffer = (ByteBuf) bytes;
        int size = buffer.readableBytes();
        int capacity = buffer.capacity();
        unwrittenBytes += size;
        account.add(capacity);
        target.write(buffer).addListener(written -> {
            unwrittenBytes -= size;
            account.add(-capacity);
            if (!written.isSuccess()) {
                target.close();
            } else if (!source.config().isAutoRead() && hasRoom()) {
                source.config().setAutoRead(true);
            }
        });
        if (!hasRoom()) {
            channelReadComplete(context);
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        target.flush();
        source.config().setAutoRead(hasRoom());
    }

    /** Passes on the end of input. Closing the target at once could reset it, and lose the broker's last frames. */
    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            whenWritten(target.isInputShutdown() ? target::close : this::endOutput);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        source.close();
    }

    private boolean hasRoom() {
        return unwrittenBytes < account.windowBytes(MAX_UNWRITTEN_BYTES);
    }

    private void endOutput() {
        SslHandler tls = target.pipeline().get(SslHandler.class);
        if (tls == null) {
            target.shutdownOutput();
        } else {
            tls.closeOutbound().addListener(told -> target.shutdownOutput());
        }
    }

    private void whenWritten(Runnable then) {
        if (target.isOpen()) {
            Future<?> limit = target.eventLoop().schedule(() -> target.close(), LINGER_MILLIS, MILLISECONDS);
            target.closeFuture().addListener(closed -> limit.cancel(false));
            target.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(written -> then.run());
        }
    }
}

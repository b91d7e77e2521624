package dev.waypost.amqp;

import dev.waypost.amqp.connection.AmqpBackend;
import dev.waypost.amqp.connection.AmqpConnection;
import dev.waypost.amqp.connection.AmqpLimits;
import dev.waypost.amqp.connection.AmqpTls;
import dev.waypost.amqp.connection.SocketHandler;
import dev.waypost.amqp.connection.SocketTransport;
import dev.waypost.amqp.connection.SubmissionBatcher;
import dev.waypost.engine.api.budget.FileDescriptorBudget;
import dev.waypost.engine.api.refusal.Refusal;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoop;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Listens for AMQP clients. The port is bound at once, but no client is accepted before {@link #serve}. */
@SuppressWarnings("FutureReturnValueIgnored") // Netty logs the failures of these futures.
public final class AmqpServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AmqpServer.class);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(1);
    /** How many bytes may wait in Netty for the operating system to take them. */
    private static final WriteBufferWaterMark WRITE_BUFFER_LIMITS = new WriteBufferWaterMark(128 << 10, 256 << 10);

    private final @Nullable AmqpTls encryption;
    private final AmqpLimits limits;
    private final NetworkThreads threads;
    private final ServerSocketChannel listener;
    private final InetSocketAddress address;
    private final Set<AmqpConnection> connections = ConcurrentHashMap.newKeySet();
    private final Map<EventLoop, SubmissionBatcher> batchers = new ConcurrentHashMap<>();

    /** Null unless publishers are blocked. */
    private volatile @Nullable String blockedReason;

    /**
     * Binds the port.
     *
     * @throws IOException if the address cannot be listened on
     */
    public AmqpServer(InetSocketAddress wanted, @Nullable AmqpTls encryption, AmqpLimits limits, String threadName)
            throws IOException {
        this.encryption = encryption;
        this.limits = limits;
        this.threads = new NetworkThreads(threadName);
        this.listener = threads.newListener();
        listener.config().setAutoRead(false);
        threads.next().register(listener).syncUninterruptibly();
        Throwable failure = listener.bind(wanted).awaitUninterruptibly().cause();
        if (failure != null) {
            threads.close();
            // The native transport puts the name and the number of the system call's error first.
            throw new IOException(String.valueOf(failure.getMessage()).replaceFirst("^bind\\(.*: ", ""), failure);
        }
        this.address = listener.localAddress();
    }

    public InetSocketAddress address() {
        return address;
    }

    public void serve(AmqpBackend backend) {
        listener.pipeline().addLast(new Acceptor(backend));
        listener.config().setAutoRead(true);
    }

    /** With a reason, each connection is no longer read from its next publish on. With null, all go on. */
    public void setBlocked(@Nullable String reason) {
        blockedReason = reason;
        if (reason == null) {
            connections.forEach(AmqpConnection::unblock);
        }
    }

    public void stopAccepting() {
        listener.close().awaitUninterruptibly();
    }

    /** Sends every client a {@code connection.close} with the reason, and waits a moment for their answers. */
    public void closeConnections(Refusal reason) {
        long deadlineNanos = System.nanoTime() + CLOSE_TIMEOUT.toNanos();
        connections.stream()
                .map(connection -> connection.end(reason))
                .toList()
                .forEach(
                        closed -> closed.awaitUninterruptibly(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS));
    }

    @Override
    public void close() {
        threads.close();
    }

    private void accept(SocketChannel socket, AmqpBackend backend) {
        InetSocketAddress client = socket.remoteAddress();
        // Through the listener's thread, so that the socket has been registered by then.
        Runnable evict = () -> listener.eventLoop().execute(() -> SocketTransport.abort(socket));
        FileDescriptorBudget.Lease lease = backend.budgets().descriptors().take(1, evict);
        if (lease == null) {
            LOG.warn("refusing a connection from {}: {}", client, FileDescriptorBudget.REFUSAL);
            socket.unsafe().closeForcibly();
            return;
        }
        socket.config()
                .setWriteBufferWaterMark(WRITE_BUFFER_LIMITS)
                // Detects dead clients that have turned heartbeats off.
                .setKeepAlive(true);
        socket.pipeline().addLast(new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel registered) {
                SocketTransport transport = new SocketTransport(socket, lease, encryption, limits.loginTimeout());
                SubmissionBatcher batcher = batchers.computeIfAbsent(
                        socket.eventLoop(), loop -> new SubmissionBatcher(loop, backend.engine()));
                AmqpConnection connection =
                        new AmqpConnection(transport, limits, backend, batcher, () -> blockedReason);
                connections.add(connection);
                socket.closeFuture().addListener(closed -> {
                    connections.remove(connection);
                    lease.close();
                });
                socket.pipeline().addLast(new SocketHandler(connection));
            }
        });
        threads.next().register(socket);
    }

    private final class Acceptor extends ChannelInboundHandlerAdapter {
        private final AmqpBackend backend;

        Acceptor(AmqpBackend backend) {
            this.backend = backend;
        }

        /** Overridden because Netty's own method uses reflection, which is slow in a cold JVM. */
        @Override
        public boolean isSharable() {
            return false;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object socket) {
            accept((SocketChannel) socket, backend);
        }

        /** Usually the process is out of file descriptors, and trying again at once would only spin. */
        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            LOG.warn("cannot accept connections for a second: {}", cause.toString());
            listener.config().setAutoRead(false);
            context.executor().schedule(() -> listener.config().setAutoRead(true), 1, TimeUnit.SECONDS);
        }
    }
}

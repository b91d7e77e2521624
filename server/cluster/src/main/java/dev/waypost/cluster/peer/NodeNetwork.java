package dev.waypost.cluster.peer;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.waypost.broker.HttpPlugin;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.ResourceLeakDetector;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A node's event loops for sockets, and its thread pool for blocking work. */
@SuppressWarnings("FutureReturnValueIgnored") // Netty logs what fails in these.
public final class NodeNetwork implements AutoCloseable {
    private static final int MAX_LOOPS = 4;

    private final EventLoopGroup loops;
    private final ExecutorService blockingPool;

    static {
        // It takes a stack trace for some of the buffers, of which each TLS record has one. This Netty is private.
        ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED);
    }

    public NodeNetwork(String threadName) {
        int count = Math.max(1, Math.min(MAX_LOOPS, Runtime.getRuntime().availableProcessors() / 2));
        loops = new MultiThreadIoEventLoopGroup(
                count, new DefaultThreadFactory(threadName + "-network"), NioIoHandler.newFactory());
        blockingPool = Executors.newCachedThreadPool(new DefaultThreadFactory(threadName + "-helper"));
    }

    /** Has each accepted socket set up on its own thread. */
    void listen(InetSocketAddress address, Consumer<SocketChannel> setUp) throws IOException {
        if (address.isUnresolved()) {
            throw HttpPlugin.cannotListen(address, new IOException("no such host"));
        }
        ChannelFuture bound = new ServerBootstrap()
                .group(loops)
                .channel(NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel socket) {
                        configure(socket);
                        setUp.accept(socket);
                    }
                })
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw HttpPlugin.cannotListen(address, bound.cause());
        }
    }

    /** A socket that is not connected yet. Call it on the loop's thread. */
    static SocketChannel socketOn(EventLoop loop) {
        SocketChannel socket = new NioSocketChannel();
        configure(socket);
        loop.register(socket);
        return socket;
    }

    /** Completes on the socket's thread. */
    static CompletableFuture<Void> whenConnected(ChannelFuture connecting) {
        CompletableFuture<Void> connected = new CompletableFuture<>();
        connecting.addListener(done -> {
            if (done.isSuccess()) {
                connected.complete(null);
            } else {
                connected.completeExceptionally(new IOException("nothing answers there", done.cause()));
            }
        });
        return connected;
    }

    public EventLoop nextLoop() {
        return loops.next();
    }

    public ExecutorService blockingPool() {
        return blockingPool;
    }

    @Override
    public void close() {
        loops.shutdownGracefully(0, 1, SECONDS).awaitUninterruptibly();
        blockingPool.shutdownNow();
        try {
            blockingPool.awaitTermination(1, TimeUnit.MINUTES);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static void configure(SocketChannel socket) {
        socket.config()
                .setKeepAlive(true)
                .setRecvByteBufAllocator(new AdaptiveRecvByteBufAllocator(512, 2048, 256 << 10));
    }
}

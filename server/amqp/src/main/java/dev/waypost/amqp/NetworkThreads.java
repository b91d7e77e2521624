package dev.waypost.amqp;

import io.netty.channel.EventLoop;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/**
 * Netty's event loops, on the native transport where there is one. They are not in an {@code EventLoopGroup}, because a
 * group's shutdown starts a thread that outlives it.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Netty logs the failures of these futures.
final class NetworkThreads implements AutoCloseable {
    private static final int MAX_THREADS = 8;

    private final List<EventLoop> loops = new ArrayList<>();
    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private int next;

    NetworkThreads(String name) {
        ThreadFactory netty = new DefaultThreadFactory(name);
        ThreadFactory remembering = task -> {
            Thread thread = netty.newThread(task);
            threads.add(thread);
            return thread;
        };
        IoHandlerFactory transport = Epoll.isAvailable() ? EpollIoHandler.newFactory() : NioIoHandler.newFactory();
        // The other half of the cores is for the engine and the journal.
        int count = Math.max(1, Math.min(MAX_THREADS, Runtime.getRuntime().availableProcessors() / 2));
        for (int i = 0; i < count; i++) {
            loops.add(new SingleThreadIoEventLoop(null, remembering, transport));
        }
    }

    ServerSocketChannel newListener() {
        return Epoll.isAvailable() ? new EpollServerSocketChannel() : new NioServerSocketChannel();
    }

    EventLoop next() {
        next = (next + 1) % loops.size();
        return loops.get(next);
    }

    /** Closes every socket that is left, and waits for the threads to end. */
    @Override
    public void close() {
        loops.forEach(loop -> loop.shutdownGracefully(0, 1, TimeUnit.SECONDS));
        loops.forEach(loop -> loop.terminationFuture().awaitUninterruptibly());
        try {
            for (Thread thread : threads) {
                thread.join();
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}

package dev.waypost.cluster.proxy;

import dev.waypost.amqp.connection.ProxiedClient;
import dev.waypost.amqp.connection.ProxiedClientLookup;
import io.netty.channel.ChannelFuture;
import io.netty.channel.socket.SocketChannel;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Records the real client behind each connection to the broker's private ports. */
final class ProxiedClients implements ProxiedClientLookup {
    private static final long MAX_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Map<Ends, ProxiedClient> clientsByEnds = new HashMap<>();
    private int connecting;

    private record Ends(InetSocketAddress from, int toPort) {}

    /** May wait: a socket has no address until it has connected, and the broker may accept it a moment sooner. */
    @Override
    public synchronized @Nullable ProxiedClient find(InetSocketAddress from, int toPort) {
        Ends ends = new Ends(from, toPort);
        long deadlineNanos = System.nanoTime() + MAX_WAIT_NANOS;
        try {
            while (connecting > 0 && !clientsByEnds.containsKey(ends) && deadlineNanos - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
        return clientsByEnds.get(ends);
    }

    /** Connects a socket for a client, and records that client for as long as the socket is open. */
    ChannelFuture connect(SocketChannel socket, InetSocketAddress address, ProxiedClient proxied) {
        synchronized (this) {
            connecting++;
        }
        return socket.connect(address).addListener(done -> {
            synchronized (this) {
                connecting--;
                notifyAll();
                if (done.isSuccess() && socket.isOpen()) {
                    register(new Ends(socket.localAddress(), address.getPort()), socket, proxied);
                }
            }
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Closing does not fail.
    private void register(Ends ends, SocketChannel socket, ProxiedClient proxied) {
        clientsByEnds.put(ends, proxied);
        socket.closeFuture().addListener(closed -> {
            synchronized (this) {
                clientsByEnds.remove(ends, proxied);
            }
        });
    }
}

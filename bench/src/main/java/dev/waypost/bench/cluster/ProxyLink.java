package dev.waypost.bench.cluster;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A TCP proxy on loopback for the connections that one node opens to another, so that cutting them needs no root. */
final class ProxyLink implements AutoCloseable {
    final LinkDirection toCalled = new LinkDirection();
    final LinkDirection toCaller = new LinkDirection();

    private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final InetSocketAddress target;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Executors.newCachedThreadPool();

    ProxyLink(int targetPort) throws IOException {
        target = new InetSocketAddress(InetAddress.getLoopbackAddress(), targetPort);
        threads.execute(this::accept);
    }

    int port() {
        return listener.getLocalPort();
    }

    /** Breaks the proxied connections, and drops the bytes that wait in them. */
    void reset() {
        sockets.forEach(this::closeQuietly);
    }

    @Override
    public void close() {
        closeQuietly(listener);
        threads.shutdownNow();
        reset();
    }

    private void accept() {
        try {
            while (true) {
                Socket caller = listener.accept();
                threads.execute(() -> forward(caller));
            }
        } catch (IOException closed) {
            reset();
        }
    }

    private void forward(Socket caller) {
        Socket called = new Socket();
        sockets.add(caller);
        sockets.add(called);
        try {
            toCalled.awaitUnblocked();
            called.connect(target);
            threads.execute(() -> copy(called, toCaller, caller));
            copy(caller, toCalled, called);
        } catch (IOException | InterruptedException nobodyThere) {
            closeQuietly(caller);
            closeQuietly(called);
        }
    }

    private void copy(Socket from, LinkDirection direction, Socket to) {
        byte[] buffer = new byte[64 << 10];
        try {
            to.setTcpNoDelay(true);
            for (int count = read(from, buffer); count >= 0; count = read(from, buffer)) {
                direction.awaitUnblocked();
                to.getOutputStream().write(buffer, 0, count);
            }
            // The close must not get through a partition either.
            direction.awaitUnblocked();
            closeQuietly(to);
        } catch (IOException | InterruptedException gone) {
            // The other direction fails too, and passes the close on once it is unblocked.
            closeQuietly(to);
        }
    }

    private static int read(Socket from, byte[] buffer) {
        try {
            return from.getInputStream().read(buffer);
        } catch (IOException broken) {
            return -1;
        }
    }

    private void closeQuietly(Closeable socket) {
        sockets.remove(socket);
        try {
            socket.close();
        } catch (IOException alreadyBroken) {
            // The socket is closed either way.
        }
    }
}

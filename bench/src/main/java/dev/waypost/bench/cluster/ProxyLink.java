package dev.waypost.bench.cluster;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A TCP proxy on loopback for the connections to a node, so that cutting them needs no root. */
public final class ProxyLink implements AutoCloseable {
    /** Fixed, or the system would let it grow to megabytes, and a sender would not notice a blocked direction. */
    private static final int RECEIVE_BUFFER_BYTES = 256 << 10;

    public final LinkDirection toCalled = new LinkDirection();
    public final LinkDirection toCaller = new LinkDirection();

    private final InetSocketAddress target;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private volatile ServerSocket listener;
    private volatile CompletableFuture<Void> accepting = CompletableFuture.completedFuture(null);

    /** Port 0 stands for any free port. */
    public ProxyLink(int port, int targetPort) throws IOException {
        target = new InetSocketAddress(InetAddress.getLoopbackAddress(), targetPort);
        listener = listenOn(port);
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Refuses new connections, as the port of a dead process does. */
    void refuse() {
        closeQuietly(listener);
        // The system keeps the port open until the thread that waits on it has woken.
        accepting.join();
    }

    void listenAgain() throws IOException {
        if (listener.isClosed()) {
            listener = listenOn(port());
        }
    }

    /** Breaks the proxied connections, and drops the bytes that wait in them. */
    void reset() {
        sockets.forEach(this::closeQuietly);
    }

    @Override
    public void close() {
        refuse();
        threads.shutdownNow();
        reset();
    }

    private ServerSocket listenOn(int port) throws IOException {
        var opened = new ServerSocket(port, 0, InetAddress.getLoopbackAddress());
        accepting = CompletableFuture.runAsync(() -> accept(opened), threads);
        return opened;
    }

    private void accept(ServerSocket opened) {
        try {
            while (true) {
                Socket caller = opened.accept();
                threads.execute(() -> forward(caller));
            }
        } catch (IOException closed) {
            // The connections that it has accepted go on.
        }
    }

    private void forward(Socket caller) {
        Socket called = new Socket();
        sockets.add(caller);
        sockets.add(called);
        try {
            toCalled.awaitPassage(0);
            called.setReceiveBufferSize(RECEIVE_BUFFER_BYTES);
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
                direction.awaitPassage(count);
                to.getOutputStream().write(buffer, 0, count);
            }
            // The close must not get through a partition either.
            direction.awaitPassage(0);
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

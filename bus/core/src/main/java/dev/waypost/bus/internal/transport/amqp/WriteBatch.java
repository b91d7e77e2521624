package dev.waypost.bus.internal.transport.amqp;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * Joins what one thread publishes into one write to the socket. The client flushes after each message, which costs a
 * system call here, and in the broker a wake-up and often a sync of its own.
 */
final class WriteBatch implements AutoCloseable {
    /** For connections without TLS. On other sockets, a batch changes nothing. */
    static final SocketFactory SOCKETS = new Sockets();

    private static final ThreadLocal<@Nullable WriteBatch> OPEN = new ThreadLocal<>();
    private static final int BUFFER_BYTES = 64 << 10;

    private @Nullable OutputStream unflushed;

    /** Until it is closed, this thread must not wait for an answer from the broker. */
    WriteBatch() {
        OPEN.set(this);
    }

    @Override
    public void close() throws IOException {
        OPEN.remove();
        if (unflushed != null) {
            unflushed.flush();
        }
    }

    private static final class BatchingSocket extends Socket {
        private @Nullable OutputStream output;

        @Override
        public synchronized OutputStream getOutputStream() throws IOException {
            if (output == null) {
                output = new BufferedOutputStream(super.getOutputStream(), BUFFER_BYTES) {
                    @Override
                    public synchronized void flush() throws IOException {
                        var batch = OPEN.get();
                        if (batch == null) {
                            super.flush();
                        } else {
                            batch.unflushed = this;
                        }
                    }
                };
            }
            return output;
        }
    }

    /** The client asks only for sockets that are not connected yet. */
    private static final class Sockets extends SocketFactory {
        @Override
        public Socket createSocket() {
            return new BatchingSocket();
        }

        @Override
        public Socket createSocket(String host, int port) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Socket createSocket(String host, int port, InetAddress localHost, int localPort) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Socket createSocket(InetAddress host, int port) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) {
            throw new UnsupportedOperationException();
        }
    }
}

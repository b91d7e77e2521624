package dev.waypost.amqp.connection;

import dev.waypost.engine.message.Message;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the messages that have been decided for a connection and not yet taken by its socket, so that a consumer that
 * stops reading costs a fixed amount of memory. The engine's thread reserves, and the network thread releases.
 */
final class SendWindow {
    static final int MESSAGE_OVERHEAD_BYTES = 256;

    private static final int WIDE_BYTES = 2 << 20;
    private static final int NARROW_BYTES = 16 << 10;

    private final Pressure pressure;
    private final AtomicLong unsentBytes = new AtomicLong();
    private final AtomicBoolean refused = new AtomicBoolean();
    private volatile boolean closed;

    SendWindow(Pressure pressure) {
        this.pressure = pressure;
    }

    static int weightOf(Message message) {
        return message.totalBytes() + MESSAGE_OVERHEAD_BYTES;
    }

    boolean hasRoom() {
        if (unsentBytes.get() < sizeBytes()) {
            return true;
        }
        refused.set(true);
        // The socket may have drained just before its thread could see the flag.
        return unsentBytes.get() < sizeBytes();
    }

    void reserve(Message message) {
        count(weightOf(message));
        if (closed) {
            close();
        }
    }

    /** Returns whether the engine is waiting to hear of this. */
    boolean release(long bytes) {
        if (closed) {
            return false;
        }
        count(-bytes);
        return refused.get() && unsentBytes.get() <= sizeBytes() / 2 && refused.getAndSet(false);
    }

    /** From now on there is always room, so that nothing in the engine waits for this connection. */
    void close() {
        closed = true;
        pressure.unsentBytes.addAndGet(-unsentBytes.getAndSet(0));
    }

    private int sizeBytes() {
        return pressure.isOutputHigh() ? NARROW_BYTES : WIDE_BYTES;
    }

    private void count(long bytes) {
        unsentBytes.addAndGet(bytes);
        pressure.unsentBytes.addAndGet(bytes);
    }
}

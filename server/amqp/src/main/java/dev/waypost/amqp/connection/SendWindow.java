package dev.waypost.amqp.connection;

import dev.waypost.engine.api.budget.MemoryAccount;
import dev.waypost.engine.api.message.Message;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the bytes of the messages that the engine has dispatched to a connection and that its socket has not taken
 * yet, so that a consumer that stops reading costs a fixed amount of memory. The engine's thread reserves, and the
 * network thread releases.
 */
final class SendWindow {
    static final int MESSAGE_OVERHEAD_BYTES = 256;

    private static final int MAX_BYTES = 2 << 20;

    private final MemoryAccount account;
    private final AtomicLong unsentBytes = new AtomicLong();
    private final AtomicBoolean refused = new AtomicBoolean();
    private volatile boolean closed;

    SendWindow(MemoryAccount account) {
        this.account = account;
    }

    static int weightOf(Message message) {
        return message.totalBytes() + MESSAGE_OVERHEAD_BYTES;
    }

    boolean hasRoom() {
        if (unsentBytes.get() < sizeBytes() || closed) {
            return true;
        }
        refused.set(true);
        // The socket may have drained just before its thread could see the flag.
        return unsentBytes.get() < sizeBytes();
    }

    void reserve(Message message) {
        unsentBytes.addAndGet(weightOf(message));
    }

    /** Returns true if the engine found the window full, and must now be told that it has drained. */
    boolean release(long bytes) {
        long unsent = unsentBytes.addAndGet(-bytes);
        return !closed && refused.get() && unsent <= sizeBytes() / 2 && refused.getAndSet(false);
    }

    /** From now on there is always room, so that nothing in the engine waits for this connection. */
    void close() {
        closed = true;
    }

    private int sizeBytes() {
        return account.windowBytes(MAX_BYTES);
    }
}

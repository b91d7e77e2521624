package dev.waypost.engine.api.budget;

import dev.waypost.engine.api.refusal.Refusal;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * One client's part of the {@link WorkMemory}. Usable from any thread. Closing the account releases all of
 * it, and later changes are ignored, so the parts of a connection can shut down in any order.
 */
public final class MemoryAccount implements AutoCloseable {
    /** So far below zero that no later change brings a closed account back. */
    private static final long CLOSED = Long.MIN_VALUE / 2;

    private final WorkMemory memory;
    private final Consumer<Refusal> closeClient;
    private final AtomicLong heldBytes = new AtomicLong();
    private volatile String host = "";

    /** The least that it has held in this interval. */
    private volatile long lowestBytes;

    /** The bytes that the client is waiting to take; 0 if it is not waiting. */
    private volatile long wantedBytes;

    MemoryAccount(WorkMemory memory, Consumer<Refusal> closeClient) {
        this.memory = memory;
        this.closeClient = closeClient;
    }

    /** An account in a work memory of its own, which has no limit. */
    public static MemoryAccount unlimited() {
        return new WorkMemory(Long.MAX_VALUE).openUnclosable();
    }

    public WorkMemory memory() {
        return memory;
    }

    /** Until this is called, the account is grouped with all others that have no virtual host. */
    public void setHost(String virtualHost) {
        host = virtualHost;
    }

    /** Counts memory that has been taken, or with a negative number, given back. This may close any client. */
    public void add(long bytes) {
        if (bytes != 0) {
            long held = heldBytes.addAndGet(bytes);
            if (held > CLOSED / 2) {
                if (held < lowestBytes) {
                    lowestBytes = held;
                }
                memory.add(bytes);
            }
        }
    }

    /**
     * Whether the client may take so many more bytes now. It may if the free memory is at least what it would then
     * hold, so that some is always left for smaller clients. After false, poll: the client counts as waiting while it
     * polls.
     */
    public boolean mayTake(long bytes) {
        if (bytes <= memory.smallBytes()) {
            return true;
        }
        boolean fits = heldBytes() + bytes <= memory.maxTakeBytes() - memory.usedBytes();
        if (!fits || wantedBytes != 0) {
            wantedBytes = fits ? 0 : bytes;
        }
        return fits;
    }

    /** How many bytes the client may have in transit in one direction. The window shrinks as the work memory fills. */
    public int windowBytes(int maxBytes) {
        return (int) Math.min(maxBytes, memory.windowBytes());
    }

    public long heldBytes() {
        return Math.max(0, heldBytes.get());
    }

    public boolean isOpen() {
        return heldBytes.get() > CLOSED / 2;
    }

    @Override
    public void close() {
        releaseAll();
    }

    /** Closes the account, and returns the action that closes its client, unless the client has gone. */
    Runnable closeFor(Refusal reason) {
        return releaseAll() ? () -> closeClient.accept(reason) : () -> {};
    }

    String host() {
        return host;
    }

    long stalledBytes() {
        return Math.max(0, Math.min(lowestBytes, heldBytes()));
    }

    long wantedBytes() {
        return wantedBytes;
    }

    void startInterval() {
        lowestBytes = heldBytes();
        wantedBytes = 0;
    }

    private boolean releaseAll() {
        long held = heldBytes.getAndSet(CLOSED);
        boolean wasOpen = held > CLOSED / 2;
        if (wasOpen) {
            memory.add(-held);
            memory.remove(this);
        }
        return wasOpen;
    }
}

package dev.waypost.engine.budget;

import dev.waypost.engine.refusal.Refusal;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * What one client holds of the {@link WorkMemory}. Usable from any thread. Closing it gives everything back, and later
 * changes count for nothing, so the parts of a connection can end in any order.
 */
public final class Account implements AutoCloseable {
    /** So far below zero that no later change brings a closed account back. */
    private static final long CLOSED = Long.MIN_VALUE / 2;

    private final WorkMemory memory;
    private final Consumer<Refusal> closeClient;
    private final AtomicLong heldBytes = new AtomicLong();
    private volatile String host = "";

    /** The least that it has held in this interval. */
    private volatile long lowestBytes;

    /** What it waits for; 0 if nothing. */
    private volatile long wantedBytes;

    Account(WorkMemory memory, Consumer<Refusal> closeClient) {
        this.memory = memory;
        this.closeClient = closeClient;
    }

    /** An account of a total of its own, which has no limit. */
    public static Account unlimited() {
        return new WorkMemory(Long.MAX_VALUE).openUnclosable();
    }

    public WorkMemory memory() {
        return memory;
    }

    /** Until this is called, it counts with all the others that are in no virtual host. */
    public void belongTo(String virtualHost) {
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
     * Whether the client should take so much more now. It may if as much as it would then hold is free, so that some is
     * always left for those that hold less. After a no, ask again soon: the client counts as waiting while it asks.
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

    /** How much the client should have on its way in one direction, which is less the fuller the total is. */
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
        giveAllBack();
    }

    /** Returns what closes the client, unless it has gone already. */
    Runnable closeFor(Refusal reason) {
        return giveAllBack() ? () -> closeClient.accept(reason) : () -> {};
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

    private boolean giveAllBack() {
        long held = heldBytes.getAndSet(CLOSED);
        boolean wasOpen = held > CLOSED / 2;
        if (wasOpen) {
            memory.add(-held);
            memory.remove(this);
        }
        return wasOpen;
    }
}

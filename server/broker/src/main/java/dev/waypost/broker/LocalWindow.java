package dev.waypost.broker;

import dev.waypost.engine.api.budget.MemoryAccount;
import dev.waypost.engine.api.budget.MemoryCharge;
import dev.waypost.engine.api.message.Message;

/** Counts and bounds the bytes of the messages that a {@link LocalConnection} has been given and has not released. */
final class LocalWindow {
    private final MemoryAccount account;
    private final MemoryCharge charge;
    private int maxBytes;
    private long heldBytes;
    private boolean refused;

    LocalWindow(MemoryAccount account) {
        this.account = account;
        this.charge = new MemoryCharge(account);
    }

    synchronized void limitTo(int bytes) {
        maxBytes = bytes;
    }

    synchronized boolean hasRoom() {
        boolean full = isFull();
        refused |= full;
        return !full;
    }

    synchronized boolean hasMemoryFor(int storedBytes, int splitBodyBytes) {
        long weight = (long) storedBytes + splitBodyBytes;
        return account.mayTake(costOf(heldBytes + weight) - costOf(heldBytes));
    }

    synchronized void reserve(Message message) {
        hold(weightOf(message));
    }

    /** Returns true if the engine found the window full, and must now be told that it has drained. */
    synchronized boolean release(Message message) {
        hold(-weightOf(message));
        boolean awaited = refused && !isFull();
        refused &= !awaited;
        return awaited;
    }

    private boolean isFull() {
        return maxBytes > 0 && heldBytes >= account.windowBytes(maxBytes);
    }

    private void hold(long bytes) {
        heldBytes = Math.max(0, heldBytes + bytes);
        charge.set(costOf(heldBytes));
    }

    private long costOf(long bytes) {
        return account.memory().bytesToHandleWhole(bytes);
    }

    /** The same for a split message and for its reassembled copy. */
    private static long weightOf(Message message) {
        return (long) message.bodyBytes() + message.properties().sizeBytes();
    }
}

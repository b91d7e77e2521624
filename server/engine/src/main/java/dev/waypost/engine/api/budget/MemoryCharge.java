package dev.waypost.engine.api.budget;

/**
 * A part of an {@link MemoryAccount} that is set to its new size, and charges the account the difference. For one
 * thread.
 */
public final class MemoryCharge {
    private final MemoryAccount account;
    private long bytes;

    public MemoryCharge(MemoryAccount account) {
        this.account = account;
    }

    public void set(long newBytes) {
        long change = newBytes - bytes;
        bytes = newBytes;
        account.add(change);
    }
}

package dev.waypost.engine.api.budget;

/** A part of a {@link MemoryAccount}, for one thread. Setting its size charges the account the difference. */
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

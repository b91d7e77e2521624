package dev.waypost.engine.budget;

/**
 * A part of an {@link Account} that is set to its new size, and charges the account the difference. For one
 * thread.
 */
public final class Charge {
    private final Account account;
    private long bytes;

    public Charge(Account account) {
        this.account = account;
    }

    public void set(long newBytes) {
        long change = newBytes - bytes;
        bytes = newBytes;
        account.add(change);
    }
}

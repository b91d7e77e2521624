package dev.waypost.engine.budget;

/** One part of an {@link Account}, whose owner knows how large the part is and not how it has changed. For one thread. */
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

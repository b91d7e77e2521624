package dev.waypost.bus.internal.store.outbox;

import dev.waypost.bus.internal.thread.Deadline;
import java.security.SecureRandom;
import java.time.Duration;

/**
 * A sender's exclusive right to some outbox rows, for a limited time. It starts sends only in the first half of the
 * lease, which leaves the second half for the broker's confirm.
 */
record Lease(long owner, Duration length) {
    /** The limits of one batch. A message that is larger goes alone. */
    static final int BATCH_ROWS = 1000;

    static final long BATCH_BYTES = 8 << 20;

    static Lease forNewOwner(Duration length) {
        return new Lease(new SecureRandom().nextLong() >>> 1, length);
    }

    /** Called before the statement that takes the lease, so that it errs on the short side. */
    Deadline sendBy() {
        return Deadline.in(Duration.ofNanos(length.toNanos() / 2));
    }

    Deadline answerBy() {
        return Deadline.in(Duration.ofNanos(length.toNanos() / 5 * 2));
    }
}

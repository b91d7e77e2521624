package dev.waypost.broker;

import dev.waypost.engine.budget.Account;
import dev.waypost.engine.budget.Charge;
import dev.waypost.engine.budget.WorkMemory;
import dev.waypost.engine.dispatch.DeliveryLimits;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Counts unacked messages into the work memory, and closes stalled clients. Each check goes through the engine and the
 * journal, so that a slow disk, which stalls every client, also lengthens the time that a client may stall.
 */
final class MemoryWatch implements AutoCloseable {
    /** About two seconds. */
    private static final int CHECKS_PER_INTERVAL = 20;

    private final Backstage backstage;
    private final WorkMemory memory;
    private final Account account;
    private final Charge unacked;
    private @Nullable CompletableFuture<?> lastCheck;
    private long checkCount;

    MemoryWatch(Backstage backstage) {
        this.backstage = backstage;
        this.memory = backstage.budgets().memory();
        this.account = memory.openUnclosable();
        this.unacked = new Charge(account);
    }

    /** Call once the broker leads. */
    void start() {
        lastCheck = backstage.ask(office -> office.queues().ledgerSize()).thenAccept(this::checked);
    }

    void check() {
        if (lastCheck != null && lastCheck.isDone()) {
            start();
        }
    }

    @Override
    public void close() {
        account.close();
    }

    private void checked(long unackedCount) {
        // Capped, since a data folder may hold more requeued messages than this heap would have allowed.
        unacked.set(Math.min(unackedCount * DeliveryLimits.UNACKED_BYTES, memory.limitBytes() / 2));
        if (++checkCount % CHECKS_PER_INTERVAL == 0) {
            memory.closeStalled();
        }
    }
}

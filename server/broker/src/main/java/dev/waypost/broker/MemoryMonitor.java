package dev.waypost.broker;

import dev.waypost.engine.api.budget.MemoryAccount;
import dev.waypost.engine.api.budget.MemoryCharge;
import dev.waypost.engine.api.budget.WorkMemory;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Counts unacked messages into the work memory, and closes stalled clients. Each check goes through the engine and the
 * journal, so that a slow disk, which stalls every client, also lengthens the time that a client may stall.
 */
final class MemoryMonitor implements AutoCloseable {
    /** About two seconds. */
    private static final int CHECKS_PER_INTERVAL = 20;

    private final BrokerContext context;
    private final List<ShardRuntime> shards;
    private final WorkMemory memory;
    private final MemoryAccount account;
    private final MemoryCharge unacked;
    private @Nullable CompletableFuture<?> lastCheck;
    private long checkCount;

    MemoryMonitor(BrokerContext context, List<ShardRuntime> shards) {
        this.shards = shards;
        this.context = context;
        this.memory = context.budgets().memory();
        this.account = memory.openUnclosable();
        this.unacked = new MemoryCharge(account);
    }

    /** Call once the broker leads. */
    void start() {
        lastCheck = context.ask(admin -> true).thenRun(this::checked);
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

    private void checked() {
        long unackedCount = shards.stream()
                .mapToLong(shard -> shard.usage().inFlightCount())
                .sum();
        // Capped, since a data folder may hold more requeued messages than this heap would have allowed.
        unacked.set(Math.min(unackedCount * WorkMemory.UNACKED_BYTES, memory.limitBytes() / 2));
        if (++checkCount % CHECKS_PER_INTERVAL == 0) {
            memory.closeStalled();
        }
    }
}

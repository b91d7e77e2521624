package dev.waypost.engine.shard.move;

import dev.waypost.engine.admin.MessageLister;
import dev.waypost.engine.delivery.ConsumerTimeoutMonitor;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.dedup.Deduplicator;
import dev.waypost.engine.feature.limit.MessageExpiry;
import dev.waypost.engine.feature.order.KeyHandOver;
import dev.waypost.engine.feature.retry.RetryScheduler;
import dev.waypost.engine.queue.MovingQueues;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.storage.ExpiringId;
import dev.waypost.engine.storage.MoveNotice;
import dev.waypost.engine.storage.PagedLists;
import dev.waypost.engine.storage.ShardNotice;
import dev.waypost.store.StoreExecutors;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The state and the features that a move has to take along. */
public record MoveContext(
        EngineContext engine,
        MessageLister lister,
        PagedLists<ExpiringId> seenIds,
        Deduplicator deduplicator,
        KeyHandOver keys,
        MessageExpiry expiry,
        RetryScheduler retries,
        ConsumerTimeoutMonitor timeouts) {
    MovingQueues moving() {
        return engine.queues.moving();
    }

    void send(int shard, Queue queue, MoveNotice notice) {
        engine.outbox.send(shard, new ShardNotice.Moving(queue.id(), notice));
    }

    /** Reads listings of indexes beside the engine, and gives the result to a later round. */
    <T> void read(Supplier<T> reading, Consumer<T> then) {
        StoreExecutors executors = engine.store.executors();
        var unused = engine.store
                .pager()
                .writesSoFar()
                .thenRun(() -> executors.reads().execute(() -> {
                    T result = reading.get();
                    executors.engine().execute(() -> then.accept(result));
                }));
    }
}

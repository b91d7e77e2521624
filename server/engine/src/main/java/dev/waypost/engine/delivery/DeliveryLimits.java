package dev.waypost.engine.delivery;

import dev.waypost.engine.api.budget.FairShare;
import dev.waypost.engine.api.budget.WorkMemory;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.runtime.DeadlineQueue;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Subscription;
import dev.waypost.store.index.IndexEntry;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Keeps deliveries within the two totals that all consumers share: {@code max-unacked}, which also counts requeued
 * messages, and {@code max-work-memory}. Each shard has an equal part. Any client can free room, so a consumer that is
 * held back is not woken by an event but retried shortly.
 */
final class DeliveryLimits {
    /** In the last quarter of the limit, a consumer may hold 1/1024 of what is left, so that thousands still fit. */
    private static final int LAST_QUARTER_SHARES = 1024;

    private static final long RETRY_MILLIS = 20;
    private static final int WOKEN_PER_RETRY = 256;

    private final EngineContext context;
    private final int maxUnacked;
    private final Set<Subscription> heldBack = new LinkedHashSet<>();
    private final DeadlineQueue<DeliveryLimits> retry;

    DeliveryLimits(EngineContext context) {
        this.context = context;
        this.maxUnacked = context.limits.maxUnacked();
        this.retry = context.clock.deadlines(DeliveryLimits::wakeSome);
    }

    boolean allows(Subscription consumer, QueuedMessage head) {
        Channel channel = consumer.channel();
        boolean allowed = (consumer.options().autoAck() || mayHold(channel, consumer.unackedCount(), head))
                && hasMemoryFor(channel, head.entry());
        if (!allowed) {
            heldBack.add(consumer);
            retryShortly();
        }
        return allowed;
    }

    /** False if the get has to be tried again in a later round. */
    boolean allowsGet(Channel channel, QueuedMessage head, boolean autoAck) {
        if (!autoAck && !mayHold(channel, channel.unacked().size(), head)) {
            WorkMemory memory = channel.connection().account().memory();
            throw Refusal.preconditionFailed("cannot get another message before acknowledging some: "
                    + (countThatFits(memory) < maxUnacked || memory.isTight()
                            ? "max-work-memory " + memory.limitBytes()
                            : "max-unacked " + maxUnacked)
                    + " is reached");
        }
        // A closing connection's disconnect is queued behind this get, so the get must not wait for memory.
        boolean allowed = !channel.connection().account().isOpen() || hasMemoryFor(channel, head.entry());
        if (!allowed) {
            retryShortly();
        }
        return allowed;
    }

    private boolean mayHold(Channel channel, int held, QueuedMessage head) {
        // A requeued message is counted already.
        if (head.wasDelivered()) {
            return true;
        }
        WorkMemory memory = channel.connection().account().memory();
        if (memory.isTight() && (long) held * WorkMemory.UNACKED_BYTES > memory.smallBytes()) {
            return false;
        }
        long limit = Math.max(1, Math.min(maxUnacked, countThatFits(memory)) / context.shards.count());
        long left = limit - context.queues.inFlightCount();
        if (left > limit / 4) {
            return true;
        }
        long ofHost = context.queues.inFlightCount(channel.host().name());
        return FairShare.allowsOneMore(limit, context.queues.inFlightCount(), ofHost, context.topology.hostCount())
                && (held <= left / LAST_QUARTER_SHARES || ofHost < left);
    }

    /**
     * Unacked messages get at most half of the work memory: closing a consumer would only requeue them, and free
     * nothing.
     */
    private static long countThatFits(WorkMemory memory) {
        return memory.limitBytes() / 2 / WorkMemory.UNACKED_BYTES;
    }

    private void wakeSome() {
        List<Subscription> longestHeld =
                heldBack.stream().limit(WOKEN_PER_RETRY).toList();
        for (Subscription consumer : longestHeld) {
            heldBack.remove(consumer);
            consumer.consumers().wake(consumer);
        }
        if (!heldBack.isEmpty()) {
            retryShortly();
        }
    }

    private void retryShortly() {
        retry.bringForward(this, context.clock.nowMillis() + RETRY_MILLIS);
    }

    private static boolean hasMemoryFor(Channel channel, IndexEntry message) {
        return channel.connection().peer().hasMemoryFor(message.sizeBytes(), message.split() ? message.bodyBytes() : 0);
    }
}

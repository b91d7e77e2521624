package dev.waypost.engine;

import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.delivery.ConsumerTimeoutMonitor;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.damage.DamagedIndexHandler;
import dev.waypost.engine.feature.damage.MessageQuarantine;
import dev.waypost.engine.feature.deadletter.DeadLetterRouter;
import dev.waypost.engine.feature.deadletter.Redriver;
import dev.waypost.engine.feature.dedup.Deduplicator;
import dev.waypost.engine.feature.delay.DelayedMessages;
import dev.waypost.engine.feature.limit.MessageExpiry;
import dev.waypost.engine.feature.limit.QueueLengthLimit;
import dev.waypost.engine.feature.order.KeyHandOver;
import dev.waypost.engine.feature.order.KeyOrdering;
import dev.waypost.engine.feature.policy.PolicyChanges;
import dev.waypost.engine.feature.retry.RetryScheduler;
import dev.waypost.engine.feature.twophase.PreparedMessage;
import dev.waypost.engine.feature.twophase.TwoPhaseCoordinator;
import dev.waypost.engine.shard.move.MoveContext;
import dev.waypost.store.index.IndexEntry;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The delivery features, each made after those that it uses. A feature builds its own helpers and listeners. */
final class Features {
    final PolicyChanges policies;
    final MessageExpiry expiry;
    final Deduplicator deduplicator;
    final KeyOrdering keys;
    final QueueLengthLimit lengthLimit;
    final RetryScheduler retries;
    final DelayedMessages delays;
    final DeadLetterRouter deadLetters;
    final Redriver redriver;
    final DamagedIndexHandler damagedIndexes;
    final TwoPhaseCoordinator twoPhase;

    Features(
            EngineContext context,
            DurableState state,
            BiConsumer<Message, IndexEntry> whenDue,
            Consumer<PreparedMessage> whenCommitted) {
        policies = new PolicyChanges(context, state.policies, state.appliedPolicies());
        state.memory.limitTo(context.limits.maxStateBytes(), new MemoryAlarm(context.alarms));
        long startAddress = context.store.journal().endAddress();
        expiry = new MessageExpiry(context, state.expiryTimers, state.expiriesDue, startAddress);
        deduplicator = new Deduplicator(context, state.ids.seen);
        keys = new KeyOrdering(context, state.keyLocks, state.blockedByKey, expiry);
        lengthLimit = new QueueLengthLimit(context.queues, expiry, keys::oldestBlocked);
        retries = new RetryScheduler(context, expiry, state.retryTimers, state.retriesDue);
        delays = new DelayedMessages(
                context, state.delayedIds, state.delayedCounts, state.delayTimers, state.ids.cancelled, whenDue);
        deadLetters = new DeadLetterRouter(context, delays, keys);
        redriver = new Redriver(context, keys);
        damagedIndexes = new DamagedIndexHandler(context, state.lists);
        var unused = new MessageQuarantine(context, keys, delays);
        twoPhase = new TwoPhaseCoordinator(
                context, state.preparedTransactions, state.ids.decided, state.permissions, whenCommitted);
    }

    MoveContext forMoves(EngineContext context, DurableState state, ConsumerTimeoutMonitor timeouts) {
        KeyHandOver locks = new KeyHandOver(context, state.keyLocks, state.blockedByKey, keys);
        return new MoveContext(
                context, state.newLister(), state.seenIds, deduplicator, locks, expiry, retries, timeouts);
    }
}

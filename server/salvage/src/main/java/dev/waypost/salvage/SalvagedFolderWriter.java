package dev.waypost.salvage;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.DurableState;
import dev.waypost.engine.api.EngineLimits;
import dev.waypost.engine.api.definition.SystemQueues;
import dev.waypost.engine.api.fact.Actor;
import dev.waypost.engine.api.fact.DeliveryState;
import dev.waypost.engine.api.fact.FeatureLevels;
import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.engine.api.fact.MoveCause;
import dev.waypost.engine.api.fact.MoveReason;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.message.Delay;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.HeldMessage;
import dev.waypost.engine.feature.delay.DelayedMessages;
import dev.waypost.engine.feature.limit.MessageExpiry;
import dev.waypost.engine.feature.order.KeyOrdering;
import dev.waypost.engine.feature.order.OrderKeyLocks;
import dev.waypost.engine.feature.policy.PolicyApplier;
import dev.waypost.engine.feature.retry.RetryScheduler;
import dev.waypost.engine.feature.twophase.PreparedMessage;
import dev.waypost.engine.feature.twophase.PreparedTransaction;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.RunnableQueues;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.engine.storage.ExpiringId;
import dev.waypost.engine.storage.PagedLists;
import dev.waypost.store.Store;
import dev.waypost.store.index.IndexEntry;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/** Writes a new data folder with the engine's own code, so that timers, keys and counts are consistent. */
final class SalvagedFolderWriter {
    private static final int UNIT_BYTES = 8 << 20;

    private final Store store;
    private final DurableState state;
    private final EngineContext context;
    private final MessageExpiry expiry;
    private final KeyOrdering keys;
    private final RetryScheduler retries;
    private final DelayedMessages delays;
    /** The copies in the undecided queue, by their addresses in the former folder. */
    private final Map<Long, PreparedTransaction.UndecidedCopy> undecidedCopies = new HashMap<>();

    private long sealedAddress;

    /** Starts by copying the former state's definitions. */
    SalvagedFolderWriter(Store store, DurableState former, RandomGenerator random, long nowMillis) {
        this.store = store;
        this.state = new DurableState(store, new RunnableQueues());

        state.featureLevel.raiseTo(FeatureLevels.MAX);
        new DefinitionsCopier(former, state, new FactRecorder(store.journal())).copy();
        // Policies decide whether a message that has expired meanwhile is dead-lettered.
        var unused = new PolicyApplier(state.policies, state.topology, state.queues);
        context = state.newContext(EngineLimits.DEFAULT, random, () -> 0);
        context.setTime(nowMillis);
        expiry = new MessageExpiry(context, state.expiryTimers, state.expiriesDue, Long.MAX_VALUE);
        keys = new KeyOrdering(context, state.keyLocks, state.blockedByKey, expiry);
        retries = new RetryScheduler(context, expiry, state.retryTimers, state.retriesDue);
        delays = delaysOf(state, context);
    }

    /** The timers never fire, since nothing runs the context's deadlines. */
    static DelayedMessages delaysOf(DurableState state, EngineContext context) {
        state.ids.cancelled.load();
        return new DelayedMessages(
                context,
                state.delayedIds,
                state.delayedCounts,
                state.delayTimers,
                state.ids.cancelled,
                (message, entry) -> {});
    }

    void enqueue(long queueId, SalvagedMessage salvaged, IntactMessage intact, OrderKeyLocks formerLocks) {
        Queue queue = requireNonNull(state.queues.find(queueId));
        IndexEntry was = salvaged.entry();
        IndexEntry stored = context.messageStore.append(withPartsStored(intact));
        published(state.topology.host(queue.host()).id(), stored);
        IndexEntry entry = (was.deadLetter() ? stored.asDeadLetter() : stored)
                .withTimes(was.enteredAtMillis(), was.expiresAtMillis());
        int priority = salvaged.queued().priority();
        expiry.beforeEnqueue(
                queue, priority, entry, intact.message().properties().text(MessageProperty.EXPIRATION) != null);
        long offset = state.queues.enqueue(queue, priority, entry).offset();
        if (SystemQueues.isNamedAs(queue.name(), SystemQueues.UNDECIDED)) {
            undecidedCopies.put(was.address(), new PreparedTransaction.UndecidedCopy(queueId, priority, offset, entry));
        }
        state.keyLocks.importDeadCopy(formerLocks, queueId, was.address(), entry.address());
        QueuedMessage old = salvaged.queued();
        resume(
                queue,
                new QueuedMessage(priority, offset, entry, old.failures(), old.flags()).withoutExpiryTimer(),
                salvaged);
        sealIfDue();
    }

    void delay(IntactMessage intact, long dueAtMillis) {
        HeldMessage held = delays.store(withPartsStored(intact), intact.pendingRoute(), new Delay(0, dueAtMillis));
        published(intact.pendingRoute().hostId(), held.entry());
        held.start().run();
        sealIfDue();
    }

    void prepare(PreparedTransaction open, PreparedMessage was, IntactMessage intact) {
        Message message = withPartsStored(intact);
        IndexEntry stored =
                context.messageStore.append(message).withTimes(was.entry().enteredAtMillis(), IndexEntry.NEVER);
        published(open.id().hostId(), stored);
        context.history.note(new HistoryNote.Prepared(stored.address()));
        state.preparedTransactions.add(
                open.id(), open.checkSchedule(), PreparedMessage.of(message, stored, was.delay()));
        sealIfDue();
    }

    /** A message whose copy is no longer in the undecided queue will be copied there again. */
    void relinkCopies(PreparedTransaction was) {
        PreparedTransaction open = state.preparedTransactions.find(was.id());
        for (PreparedTransaction.UndecidedCopy formerCopy : was.copies()) {
            PreparedTransaction.UndecidedCopy copy =
                    undecidedCopies.get(formerCopy.entry().address());
            if (open != null && copy != null && !open.isUndecided()) {
                context.history.note(new HistoryNote.Undecided(
                        open.messages().get(open.copies().size()).entry().address()));
                state.preparedTransactions.addUndecidedCopy(open.id(), copy);
            }
        }
    }

    void appendId(Function<DurableState, PagedLists<ExpiringId>> lists, long owner, long key, ExpiringId id) {
        lists.apply(state).append(owner, key, id, false);
        sealIfDue();
    }

    /** No broker opens the folder before this has run. */
    void finish() {
        store.journal().seal(() -> {});
        store.checkpointer().beginFinal(state::snapshot, () -> {});
    }

    /** Restores the order key, failure count and retry wait of a message that had left the ready index. */
    private void resume(Queue queue, QueuedMessage queued, SalvagedMessage salvaged) {
        if ((!queued.wasDelivered() && salvaged.death() == null) || keys.isBlocked(queue, queued)) {
            return;
        }
        if (queued.wasDelivered()) {
            keys.acquire(queue, queued);
        }
        MoveReason death = salvaged.death();
        if (death != null) {
            state.queues.move(
                    queue, queued, DeliveryState.DEAD_LETTERING, new MoveReason(death.cause(), death.error()));
        } else if (salvaged.dueAtMillis() == 0) {
            retries.release(queue, queued);
        } else {
            // Even a wait that is over gets a timer, since timers are on disk and requeued messages are on the heap.
            long dueAtMillis = Math.max(salvaged.dueAtMillis(), context.clock.after(1));
            retries.retry(queue, queued, new MoveReason(MoveCause.RELEASED), OptionalLong.of(dueAtMillis));
        }
    }

    private Message withPartsStored(IntactMessage intact) {
        Message message = intact.message();
        if (message.annotations().origin() != 0) {
            message = message.with(message.properties(), message.annotations().withoutOrigin());
        }
        return message.isSplit()
                ? message.splitInto(intact.parts().stream()
                        .map(part -> context.messageStore.appendPart(ByteBuffer.wrap(part)))
                        .toList())
                : message;
    }

    private void published(long hostId, IndexEntry stored) {
        context.history.note(new HistoryNote.Published(hostId, stored.extent(), Actor.BROKER));
    }

    private void sealIfDue() {
        store.pager().evictToBudget();
        if (store.journal().endAddress() - sealedAddress >= UNIT_BYTES) {
            store.journal().seal(() -> {});
            sealedAddress = store.journal().endAddress();
        }
    }
}

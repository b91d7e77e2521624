package dev.waypost.salvage;

import dev.waypost.engine.DurableState;
import dev.waypost.engine.api.fact.DeliveryState;
import dev.waypost.engine.api.fact.FactKind;
import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.engine.api.fact.MessageFacts;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.shard.Envelope;
import dev.waypost.engine.feature.twophase.PreparedTransaction;
import dev.waypost.engine.feature.twophase.PreparedTransactionFacts;
import dev.waypost.engine.metadata.Exchange;
import dev.waypost.engine.metadata.TopologyFacts;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueFacts;
import dev.waypost.engine.queue.QueueMoveFacts;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.runtime.StateChange;
import dev.waypost.engine.storage.ListFacts;
import dev.waypost.engine.storage.ListFamily;
import dev.waypost.engine.storage.MessageTimer;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.journal.FactReader;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Applies the facts after a gap in the journal, allowing for each that it may depend on a lost fact. */
final class PostGapReplay implements FactReader {
    private final DurableState state;
    private final SalvagedIndex index;
    private final OrphanBlobs orphans;
    private final FallbackDefinitions fallbacks;

    PostGapReplay(DurableState state, SalvagedIndex index, OrphanBlobs orphans, FallbackDefinitions fallbacks) {
        this.state = state;
        this.index = index;
        this.orphans = orphans;
        this.fallbacks = fallbacks;
    }

    @Override
    public void read(int kind, Decoder in) {
        // A switch expression, so that the compiler demands a case for each new kind of fact.
        Runnable effect = switch (FactKind.of(kind)) {
            case FEATURE_LEVEL_RAISED,
                    USER_SAVED,
                    USER_DELETED,
                    PERMISSION_GRANTED,
                    PERMISSION_REVOKED,
                    POLICY_SAVED,
                    POLICY_DELETED,
                    WEBHOOK_SAVED,
                    WEBHOOK_DELETED,
                    VIRTUAL_HOST_CREATED,
                    KEY_HOLDER_SET,
                    DEAD_COPY_SET,
                    SHARD_COUNT_SET,
                    METADATA_VERSION_SET,
                    FORWARDS_RECEIVED,
                    DEAD_COPIES_DETACHED -> () -> state.replay(kind, in);
            case VIRTUAL_HOST_DELETED -> () -> deleteHost(MessageFacts.VirtualHostDeleted.read(in));
            case VIRTUAL_HOST_DESCRIBED -> () -> describe(TopologyFacts.VirtualHostDescribed.read(in));
            case EXCHANGE_DECLARED -> () -> declare(TopologyFacts.ExchangeDeclared.read(in));
            case EXCHANGE_DELETED -> () -> delete(TopologyFacts.ExchangeDeleted.read(in));
            case BOUND -> () -> bind(TopologyFacts.Bound.read(in));
            case UNBOUND -> () -> unbind(TopologyFacts.Unbound.read(in));
            case QUEUE_DECLARED -> () -> declare(QueueFacts.QueueDeclared.read(in));
            case QUEUE_DELETED ->
                () -> deleteQueue(MessageFacts.QueueDeleted.read(in).queueId());
            case QUEUE_OWNER_SET ->
                () -> applyIfDeclared(QueueFacts.QueueOwnerSet.read(in), QueueFacts.QueueOwnerSet::queueId);
            case QUEUE_POLICY_SET ->
                () -> applyIfDeclared(QueueFacts.QueuePolicySet.read(in), QueueFacts.QueuePolicySet::queueId);
            case QUEUE_PLACED ->
                () -> applyIfDeclared(QueueFacts.QueuePlaced.read(in), QueueFacts.QueuePlaced::queueId);
            case QUEUE_MOVE_SET ->
                () -> applyIfDeclared(QueueMoveFacts.QueueMoveSet.read(in), QueueMoveFacts.QueueMoveSet::queueId);
            case MOVE_PROGRESS_SET ->
                () -> applyIfDeclared(QueueMoveFacts.MoveProgressSet.read(in), QueueMoveFacts.MoveProgressSet::queueId);
            case INDEX_PADDED -> () -> pad(QueueMoveFacts.IndexPadded.read(in));
            case QUEUE_CLEARED ->
                () -> purge(QueueMoveFacts.QueueCleared.read(in).queueId());
            case TTL_RAISES_SET ->
                () -> applyIfDeclared(QueueFacts.TtlRaisesSet.read(in), QueueFacts.TtlRaisesSet::queueId);
            case QUEUE_PURGED -> () -> purge(MessageFacts.QueuePurged.read(in).queueId());
            case ENQUEUED -> () -> enqueue(MessageFacts.Enqueued.read(in));
            case MOVED -> () -> move(MessageFacts.Moved.read(in));
            case LIST_APPENDED -> () -> append(ListFacts.ListAppended.read(in));
            case PREPARED -> () -> prepare(PreparedTransactionFacts.Prepared.read(in));
            case TRANSACTION_CHECKED -> () -> check(PreparedTransactionFacts.TransactionChecked.read(in));
            case COPIED_TO_UNDECIDED -> () -> addUndecidedCopy(PreparedTransactionFacts.CopiedToUndecided.read(in));
            case TRANSACTION_CLOSED -> () -> close(PreparedTransactionFacts.TransactionClosed.read(in));
            case NOTED -> () -> note(HistoryNote.read(in));
            // A salvaged folder has no jobs: their sets may name messages that are lost.
            case JOB_SAVED, JOB_SET_CHANGED, JOB_REMOVED -> () -> {};
            // It has no console sessions either: a logout may be among the lost facts.
            case SESSION_OPENED, SESSION_CLOSED -> () -> {};
            // It applies its startup settings again, which may bring back what is lost.
            case SETTING_VALUES_SAVED -> () -> {};
            // Nor has it any client.
            case LEASE_SAVED,
                    LEASE_ENDED,
                    OUTPUTS_QUEUED,
                    CONNECTION_SAVED,
                    REQUESTS_APPLIED,
                    CHANNEL_SAVED,
                    CONSUMER_SAVED,
                    TRANSACTION_STEP_ADDED,
                    TRANSACTION_STEPS_CLEARED,
                    CLIENT_STATE_REMOVED,
                    DELIVERY_HELD,
                    QUEUE_RESERVED -> () -> {};
            // These are relative to lost state, are recomputed, or occur only in checkpoints.
            case LIST_ADVANCED,
                    IDS_FORGOTTEN,
                    STAGED,
                    UNSTAGED,
                    DELAYED_ID_ADDED,
                    DELAYED_COUNT_CHANGED,
                    QUEUE_IDS_USED,
                    LEVELS_RESTORED,
                    IN_FLIGHT_RESTORED,
                    LIST_RESTORED,
                    DELAYED_IDS_RESTORED -> () -> {};
        };
        effect.run();
    }

    private void deleteHost(MessageFacts.VirtualHostDeleted fact) {
        state.queues.inHost(fact.name()).forEach(queue -> deleteQueue(queue.id()));
        if (state.topology.findHost(fact.name()) != null) {
            state.topology.apply(fact);
        }
    }

    private void describe(TopologyFacts.VirtualHostDescribed fact) {
        fallbacks.ensureHost(fact.name());
        fact.applyTo(state.topology);
    }

    private void declare(TopologyFacts.ExchangeDeclared fact) {
        fallbacks.ensureHost(fact.host());
        fact.applyTo(state.topology);
    }

    private void delete(TopologyFacts.ExchangeDeleted fact) {
        if (findExchange(fact.host(), fact.name()) != null) {
            fact.applyTo(state.topology);
        }
    }

    private void bind(TopologyFacts.Bound fact) {
        fallbacks.ensureHost(fact.host());
        if (findExchange(fact.host(), fact.binding().source()) != null) {
            fact.applyTo(state.topology);
        } else {
            fallbacks.reportLostExchange(fact.host(), fact.binding().source());
        }
    }

    private void unbind(TopologyFacts.Unbound fact) {
        Exchange source = findExchange(fact.host(), fact.binding().source());
        if (source != null && source.bindings().contains(fact.binding())) {
            fact.applyTo(state.topology);
        }
    }

    private void declare(QueueFacts.QueueDeclared fact) {
        fallbacks.ensureHost(fact.host());
        Queue former = state.queues.find(fact.host(), fact.declaration().name());
        if (former != null) {
            deleteQueue(former.id());
        }
        fact.applyTo(state.queues);
    }

    private <F extends StateChange<QueueRegistry>> void applyIfDeclared(F fact, ToLongFunction<F> queueId) {
        if (state.queues.find(queueId.applyAsLong(fact)) != null) {
            fact.applyTo(state.queues);
        }
    }

    private void deleteQueue(long queueId) {
        Queue queue = state.queues.find(queueId);
        if (queue != null) {
            state.queues.apply(new MessageFacts.QueueDeleted(queueId, queue.host(), queue.name()));
        }
        index.removeQueue(queueId);
    }

    private void purge(long queueId) {
        index.levelsOf(queueId).values().forEach(SalvagedLevel::purge);
    }

    private void pad(QueueMoveFacts.IndexPadded fact) {
        index.level(fact.queueId(), fact.priority()).skipTo(fact.offset());
    }

    private void enqueue(MessageFacts.Enqueued fact) {
        orphans.remove(fact.entry().address());
        index.level(fact.queueId(), fact.priority())
                .put(SalvagedMessage.ready(new QueuedMessage(fact.priority(), fact.offset(), fact.entry())));
    }

    private void move(MessageFacts.Moved fact) {
        orphans.remove(fact.queued().entry().address());
        SalvagedLevel level = index.level(fact.queueId(), fact.queued().priority());
        if (fact.to() == DeliveryState.REMOVED) {
            level.remove(fact.queued().offset());
        } else {
            level.put(SalvagedMessage.after(fact));
        }
    }

    private void append(ListFacts.ListAppended fact) {
        if (fact.family() == ListFamily.DELAY_TIMERS) {
            MessageTimer timer = MessageTimer.LAYOUT.read(fact.element());
            orphans.remove(timer.entry().address());
            index.delay(timer);
        } else if (fact.family() == ListFamily.OUTBOX) {
            // The other shard knows which entries it has taken.
            orphans.remove(
                    Envelope.LAYOUT.read(fact.element().duplicate()).message().address());
            fact.applyTo(state.lists);
        } else if (Set.of(ListFamily.SEEN_IDS, ListFamily.CANCELLED_IDS, ListFamily.DECISIONS)
                .contains(fact.family())) {
            fact.applyTo(state.lists);
        }
    }

    private void prepare(PreparedTransactionFacts.Prepared fact) {
        orphans.remove(fact.message().entry().address());
        fact.applyTo(state.preparedTransactions);
    }

    private void check(PreparedTransactionFacts.TransactionChecked fact) {
        if (state.preparedTransactions.find(fact.id()) != null) {
            fact.applyTo(state.preparedTransactions);
        }
    }

    private void addUndecidedCopy(PreparedTransactionFacts.CopiedToUndecided fact) {
        PreparedTransaction open = state.preparedTransactions.find(fact.id());
        if (open != null && !open.isUndecided()) {
            fact.applyTo(state.preparedTransactions);
        }
    }

    private void close(PreparedTransactionFacts.TransactionClosed fact) {
        if (state.preparedTransactions.find(fact.id()) != null) {
            fact.applyTo(state.preparedTransactions);
        }
    }

    private void note(@Nullable HistoryNote note) {
        if (note instanceof HistoryNote.DelayEnded ended) {
            orphans.remove(ended.address());
            index.endDelay(ended.address());
        } else if (note instanceof HistoryNote.Delayed again) {
            index.resumeDelay(again.address());
        } else if (note instanceof HistoryNote.Decided decided) {
            orphans.remove(decided.address());
        }
    }

    private @Nullable Exchange findExchange(String hostName, String exchange) {
        VirtualHost host = state.topology.findHost(hostName);
        return host == null ? null : host.findExchange(exchange);
    }
}

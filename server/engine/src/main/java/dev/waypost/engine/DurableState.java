package dev.waypost.engine;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.admin.BulkJobRegistry;
import dev.waypost.engine.admin.MessageLister;
import dev.waypost.engine.api.EngineLimits;
import dev.waypost.engine.api.fact.FactKind;
import dev.waypost.engine.api.fact.MessageFacts;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.shard.Envelope;
import dev.waypost.engine.api.view.HostCounters;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.delay.DelayedIdSketch;
import dev.waypost.engine.feature.delay.DelayedMessageCounts;
import dev.waypost.engine.feature.order.OrderKeyLocks;
import dev.waypost.engine.feature.policy.PolicyApplier;
import dev.waypost.engine.feature.twophase.PreparedTransactionFacts;
import dev.waypost.engine.feature.twophase.PreparedTransactionRegistry;
import dev.waypost.engine.lease.ClientFacts;
import dev.waypost.engine.lease.ClientRegistry;
import dev.waypost.engine.lease.LeaseFacts;
import dev.waypost.engine.lease.LeaseRegistry;
import dev.waypost.engine.metadata.ConsoleSessions;
import dev.waypost.engine.metadata.PermissionRegistry;
import dev.waypost.engine.metadata.PolicyRegistry;
import dev.waypost.engine.metadata.ShardRegistry;
import dev.waypost.engine.metadata.StartupSettingRegistry;
import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.metadata.UserRegistry;
import dev.waypost.engine.metadata.WebhookRegistry;
import dev.waypost.engine.queue.QueueFacts;
import dev.waypost.engine.queue.QueueMoveFacts;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.queue.RunnableQueues;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.engine.runtime.FeatureLevel;
import dev.waypost.engine.runtime.StateMemory;
import dev.waypost.engine.shard.Metadata;
import dev.waypost.engine.storage.ExpiringId;
import dev.waypost.engine.storage.ListFacts;
import dev.waypost.engine.storage.ListFamily;
import dev.waypost.engine.storage.ListRegistry;
import dev.waypost.engine.storage.MessageTimer;
import dev.waypost.engine.storage.PageRepairFactReader;
import dev.waypost.engine.storage.PagedLists;
import dev.waypost.engine.storage.RememberedIds;
import dev.waypost.engine.storage.StagingArea;
import dev.waypost.engine.storage.TimingWheels;
import dev.waypost.store.Store;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.codec.Decoder;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** All durable state. {@link #replay} rebuilds it from facts, and {@link #snapshot} lists a checkpoint's facts. */
public final class DurableState {
    final FactRecorder recorder;
    final Metadata metadata;
    final HostCounters hostCounters;
    final StateMemory memory;
    public final ShardRegistry shards;
    public final FeatureLevel featureLevel;
    public final UserRegistry users;
    public final PermissionRegistry permissions;
    public final PolicyRegistry policies;
    public final WebhookRegistry webhooks;
    final StartupSettingRegistry startupSettings;
    final BulkJobRegistry jobs;
    public final Topology topology;
    public final QueueRegistry queues;
    final StagingArea staging;
    final LeaseRegistry leases;
    final ClientRegistry clients;
    public final OrderKeyLocks keyLocks;
    public final DelayedIdSketch delayedIds;
    public final DelayedMessageCounts delayedCounts;
    public final PreparedTransactionRegistry preparedTransactions;
    public final PagedLists<MessageTimer> delayTimers;
    public final PagedLists<MessageTimer> retryTimers;
    public final PagedLists<MessageTimer> expiryTimers;
    public final PagedLists<QueuedMessage> expiriesDue;
    public final PagedLists<QueuedMessage> retriesDue;
    public final PagedLists<QueuedMessage> blockedByKey;
    public final PagedLists<ExpiringId> seenIds;
    public final PagedLists<ExpiringId> cancelledIds;
    public final PagedLists<ExpiringId> decisions;
    public final PagedLists<Envelope> outbox;
    public final ListRegistry lists;
    public final RememberedIds ids;

    private final Store store;
    private @Nullable PolicyApplier appliedPolicies;

    public DurableState(Store store, RunnableQueues runnableQueues) {
        this.store = store;
        recorder = new FactRecorder(store.journal());
        metadata = new Metadata(recorder, store.pager(), runnableQueues);
        hostCounters = metadata.hostCounters;
        memory = metadata.memory;
        shards = metadata.shards;
        featureLevel = recorder.featureLevel();
        users = metadata.users;
        permissions = metadata.permissions;
        policies = metadata.policies;
        topology = metadata.topology;
        webhooks = new WebhookRegistry(recorder, topology, memory);
        startupSettings = new StartupSettingRegistry(recorder);
        queues = metadata.queues;
        jobs = new BulkJobRegistry(recorder, topology, memory);
        staging = new StagingArea(recorder);
        leases = new LeaseRegistry(recorder);
        clients = new ClientRegistry(recorder);
        keyLocks = new OrderKeyLocks(recorder, queues);
        delayedIds = new DelayedIdSketch(recorder);
        delayedCounts = new DelayedMessageCounts(recorder, topology, queues);
        preparedTransactions = new PreparedTransactionRegistry(recorder, topology);
        lists = new ListRegistry(recorder, store.pager());
        store.pager().findIndexesWith(id -> id < 0 ? lists.findIndex(id) : queues.findIndex(id));
        delayTimers = lists.add(ListFamily.DELAY_TIMERS, MessageTimer.LAYOUT, MessageTimer::entry);
        retryTimers = lists.add(ListFamily.RETRY_TIMERS, MessageTimer.LAYOUT, MessageTimer::entry);
        // An expiry timer need not keep its message live: the message's queue does, for as long as it holds the
        // message.
        expiryTimers = lists.add(ListFamily.EXPIRY_TIMERS, MessageTimer.LAYOUT, null);
        expiriesDue = lists.add(ListFamily.EXPIRIES_DUE, QueuedMessage.LAYOUT, null);
        retriesDue = lists.add(ListFamily.RETRIES_DUE, QueuedMessage.LAYOUT, QueuedMessage::entry);
        blockedByKey = lists.add(ListFamily.BLOCKED_BY_KEY, QueuedMessage.LAYOUT, QueuedMessage::entry);
        seenIds = lists.add(ListFamily.SEEN_IDS, ExpiringId.LAYOUT, null);
        cancelledIds = lists.add(ListFamily.CANCELLED_IDS, ExpiringId.LAYOUT, null);
        decisions = lists.add(ListFamily.DECISIONS, ExpiringId.LAYOUT, null);
        outbox = lists.add(ListFamily.OUTBOX, Envelope.LAYOUT, Envelope::message);
        ids = new RememberedIds(recorder, seenIds, cancelledIds, decisions, topology, queues);
    }

    /**
     * Ends recovery: builds what follows from the facts and takes long to build, which a promotion must not wait for.
     */
    void recovered() {
        ids.load();
        keyLocks.countMemory();
        appliedPolicies = new PolicyApplier(policies, topology, queues);
    }

    PolicyApplier appliedPolicies() {
        return requireNonNull(appliedPolicies);
    }

    /** Whether another shard's state shows that this one, whose journal has this end, is from an earlier time. */
    public boolean isOlderThan(DurableState other, long endAddress) {
        int own = shards.own();
        boolean hasBeenSentAll = other.shards.decidesMetadata()
                && own < other.shards.count()
                && !other.outbox.owners().contains((long) own);
        return other.shards.receivedSequence(own) > endAddress
                || (hasBeenSentAll && shards.metadataVersion() < other.shards.metadataVersion());
    }

    /** The core of an engine that decides on this state. The clock only measures how long a turn has taken. */
    public EngineContext newContext(EngineLimits limits, RandomGenerator random, LongSupplier nanoClock) {
        return new EngineContext(store, limits, random, nanoClock, topology, queues, shards, staging, outbox);
    }

    public MessageLister newLister() {
        return new MessageLister(keyLocks, blockedByKey, retriesDue, retryTimers, delayTimers, preparedTransactions);
    }

    public void replay(int kind, Decoder in) {
        switch (FactKind.of(kind)) {
            case FEATURE_LEVEL_RAISED ->
                FeatureLevel.FeatureLevelRaised.read(in).applyTo(featureLevel);
            case SESSION_OPENED -> ConsoleSessions.SessionOpened.read(in).applyTo(users.sessions());
            case SESSION_CLOSED -> ConsoleSessions.SessionClosed.read(in).applyTo(users.sessions());
            case WEBHOOK_SAVED -> WebhookRegistry.WebhookSaved.read(in).applyTo(webhooks);
            case WEBHOOK_DELETED -> WebhookRegistry.WebhookDeleted.read(in).applyTo(webhooks);
            case SETTING_VALUES_SAVED ->
                StartupSettingRegistry.SettingValuesSaved.read(in).applyTo(startupSettings);
            case QUEUE_PURGED -> queues.apply(MessageFacts.QueuePurged.read(in));
            case TTL_RAISES_SET -> QueueFacts.TtlRaisesSet.read(in).applyTo(queues);
            case QUEUE_IDS_USED -> QueueFacts.QueueIdsUsed.read(in).applyTo(queues);
            case ENQUEUED -> queues.apply(MessageFacts.Enqueued.read(in));
            case MOVED -> queues.apply(MessageFacts.Moved.read(in));
            case LEVELS_RESTORED -> QueueFacts.LevelsRestored.read(in).applyTo(queues);
            case IN_FLIGHT_RESTORED -> QueueFacts.InFlightRestored.read(in).applyTo(queues);
            case STAGED -> StagingArea.Staged.read(in).applyTo(staging);
            case UNSTAGED -> StagingArea.Unstaged.read(in).applyTo(staging);
            case LIST_APPENDED -> ListFacts.ListAppended.read(in).applyTo(lists);
            case LIST_ADVANCED -> ListFacts.ListAdvanced.read(in).applyTo(lists);
            case LIST_RESTORED -> ListFacts.ListRestored.read(in).applyTo(lists);
            case IDS_FORGOTTEN -> RememberedIds.IdsForgotten.read(in).applyTo(ids);
            case KEY_HOLDER_SET -> OrderKeyLocks.KeyHolderSet.read(in).applyTo(keyLocks);
            case DEAD_COPY_SET -> OrderKeyLocks.DeadCopySet.read(in).applyTo(keyLocks);
            case DEAD_COPIES_DETACHED ->
                OrderKeyLocks.DeadCopiesDetached.read(in).applyTo(keyLocks);
            case DELAYED_ID_ADDED -> DelayedIdSketch.DelayedIdAdded.read(in).applyTo(delayedIds);
            case DELAYED_IDS_RESTORED ->
                DelayedIdSketch.DelayedIdsRestored.read(in).applyTo(delayedIds);
            case DELAYED_COUNT_CHANGED ->
                DelayedMessageCounts.DelayedCountChanged.read(in).applyTo(delayedCounts);
            case PREPARED -> PreparedTransactionFacts.Prepared.read(in).applyTo(preparedTransactions);
            case TRANSACTION_CHECKED ->
                PreparedTransactionFacts.TransactionChecked.read(in).applyTo(preparedTransactions);
            case COPIED_TO_UNDECIDED ->
                PreparedTransactionFacts.CopiedToUndecided.read(in).applyTo(preparedTransactions);
            case TRANSACTION_CLOSED ->
                PreparedTransactionFacts.TransactionClosed.read(in).applyTo(preparedTransactions);
            case LEASE_SAVED -> LeaseFacts.LeaseSaved.read(in).applyTo(leases);
            case LEASE_ENDED -> LeaseFacts.LeaseEnded.read(in).applyTo(leases);
            case OUTPUTS_QUEUED -> LeaseFacts.OutputsQueued.read(in).applyTo(leases);
            case CONNECTION_SAVED -> ClientFacts.ConnectionSaved.read(in).applyTo(clients);
            case REQUESTS_APPLIED -> ClientFacts.RequestsApplied.read(in).applyTo(clients);
            case CHANNEL_SAVED -> ClientFacts.ChannelSaved.read(in).applyTo(clients);
            case CONSUMER_SAVED -> ClientFacts.ConsumerSaved.read(in).applyTo(clients);
            case TRANSACTION_STEP_ADDED ->
                ClientFacts.TransactionStepAdded.read(in).applyTo(clients);
            case TRANSACTION_STEPS_CLEARED ->
                ClientFacts.TransactionStepsCleared.read(in).applyTo(clients);
            case CLIENT_STATE_REMOVED -> ClientFacts.ClientStateRemoved.read(in).applyTo(clients);
            case DELIVERY_HELD -> QueueFacts.DeliveryHeld.read(in).applyTo(queues);
            case QUEUE_RESERVED -> QueueFacts.QueueReserved.read(in).applyTo(queues);
            case JOB_SAVED -> BulkJobRegistry.JobSaved.read(in).applyTo(jobs);
            case JOB_SET_CHANGED -> BulkJobRegistry.JobSetChanged.read(in).applyTo(jobs);
            case JOB_REMOVED -> BulkJobRegistry.JobRemoved.read(in).applyTo(jobs);
            case MOVE_PROGRESS_SET -> QueueMoveFacts.MoveProgressSet.read(in).applyTo(queues);
            case INDEX_PADDED -> QueueMoveFacts.IndexPadded.read(in).applyTo(queues);
            case QUEUE_CLEARED -> QueueMoveFacts.QueueCleared.read(in).applyTo(queues);
            case FORWARDS_RECEIVED -> ShardRegistry.ForwardsReceived.read(in).applyTo(shards);
            case NOTED -> {}
            default -> metadata.replay(kind, in);
        }
    }

    public Snapshot snapshot() {
        Snapshot snapshot =
                new Snapshot(stored -> Message.ofStored(stored).annotations().parts(), PageRepairFactReader::new);
        featureLevel.addTo(snapshot);
        shards.addTo(snapshot);
        users.addTo(snapshot);
        permissions.addTo(snapshot);
        policies.addTo(snapshot);
        webhooks.addTo(snapshot);
        startupSettings.addTo(snapshot);
        topology.addTo(snapshot);
        queues.addTo(snapshot);
        staging.addTo(snapshot);
        leases.addTo(snapshot);
        clients.addTo(snapshot);
        keyLocks.addTo(snapshot);
        delayedIds.addTo(snapshot, TimingWheels.firedUpToMillis(delayTimers));
        delayedCounts.addTo(snapshot);
        preparedTransactions.addTo(snapshot);
        jobs.addTo(snapshot);
        lists.addTo(snapshot);
        return snapshot;
    }
}

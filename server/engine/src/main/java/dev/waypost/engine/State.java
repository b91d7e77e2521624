package dev.waypost.engine;

import dev.waypost.engine.access.ConsoleSessions;
import dev.waypost.engine.access.Permissions;
import dev.waypost.engine.access.Users;
import dev.waypost.engine.budget.StateMemory;
import dev.waypost.engine.bulk.StoredJobs;
import dev.waypost.engine.delay.DelayedCounts;
import dev.waypost.engine.delay.DelayedIds;
import dev.waypost.engine.fact.FactKind;
import dev.waypost.engine.fact.Recorder;
import dev.waypost.engine.id.Remembered;
import dev.waypost.engine.list.Family;
import dev.waypost.engine.list.IndexAppends;
import dev.waypost.engine.list.ListFacts;
import dev.waypost.engine.list.Lists;
import dev.waypost.engine.list.PagedLists;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.order.KeyHolds;
import dev.waypost.engine.policy.Policies;
import dev.waypost.engine.queue.Agenda;
import dev.waypost.engine.queue.MessageFacts;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.QueueFacts;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.staging.Staging;
import dev.waypost.engine.tally.Tallies;
import dev.waypost.engine.timer.Timer;
import dev.waypost.engine.timer.Wheel;
import dev.waypost.engine.topology.Topology;
import dev.waypost.engine.topology.TopologyFacts;
import dev.waypost.engine.twophase.PreparationFacts;
import dev.waypost.engine.twophase.Preparations;
import dev.waypost.engine.webhook.Webhooks;
import dev.waypost.store.Store;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.codec.Decoder;

/**
 * All durable state. {@link #replay} rebuilds it from facts, and {@link #snapshot} lists the facts for a
 * checkpoint.
 */
public final class State {
    public final Tallies tallies = new Tallies();
    public final StateMemory memory = new StateMemory();
    public final Users users;
    public final Permissions permissions;
    public final Policies policies;
    public final Webhooks webhooks;
    public final StoredJobs jobs;
    public final Topology topology;
    public final Queues queues;
    public final Staging staging;
    public final KeyHolds keyHolds;
    public final DelayedIds delayedIds;
    public final DelayedCounts delayedCounts;
    public final Preparations preparations;
    public final PagedLists<Timer> delayTimers;
    public final PagedLists<Timer> retryTimers;
    public final PagedLists<Timer> expiryTimers;
    public final PagedLists<Place> expiriesDue;
    public final PagedLists<Place> retriesDue;
    public final PagedLists<Place> blockedByKey;
    public final PagedLists<Remembered> seenIds;
    public final PagedLists<Remembered> cancelledIds;
    public final PagedLists<Remembered> decisions;
    public final Lists lists;

    public State(Store store, Agenda agenda) {
        Recorder recorder = new Recorder(store.journal());
        users = new Users(recorder, memory);
        permissions = new Permissions(recorder, memory);
        policies = new Policies(recorder, memory);
        topology = new Topology(recorder, tallies, memory);
        webhooks = new Webhooks(recorder, topology, memory);
        queues = new Queues(recorder, store.pages(), agenda, tallies, memory);
        jobs = new StoredJobs(recorder, topology, memory);
        staging = new Staging(recorder);
        keyHolds = new KeyHolds(recorder);
        delayedIds = new DelayedIds(recorder);
        delayedCounts = new DelayedCounts(recorder, topology, queues);
        preparations = new Preparations(recorder, topology);
        lists = new Lists(recorder, store.pages());
        delayTimers = lists.add(Family.DELAY_TIMERS, Timer.LAYOUT, Timer::entry);
        retryTimers = lists.add(Family.RETRY_TIMERS, Timer.LAYOUT, Timer::entry);
        // An expiry timer need not keep its message live: the message's queue does, for as long as it holds the
        // message.
        expiryTimers = lists.add(Family.EXPIRY_TIMERS, Timer.LAYOUT, null);
        expiriesDue = lists.add(Family.EXPIRIES_DUE, Place.LAYOUT, null);
        retriesDue = lists.add(Family.RETRIES_DUE, Place.LAYOUT, Place::entry);
        blockedByKey = lists.add(Family.BLOCKED_BY_KEY, Place.LAYOUT, Place::entry);
        seenIds = lists.add(Family.SEEN_IDS, Remembered.LAYOUT, null);
        cancelledIds = lists.add(Family.CANCELLED_IDS, Remembered.LAYOUT, null);
        decisions = lists.add(Family.DECISIONS, Remembered.LAYOUT, null);
    }

    public void replay(int kind, Decoder in) {
        switch (FactKind.of(kind)) {
            case USER_SAVED -> Users.Saved.read(in).applyTo(users);
            case USER_DELETED -> Users.Deleted.read(in).applyTo(users);
            case SESSION_OPENED -> ConsoleSessions.Opened.read(in).applyTo(users.sessions());
            case SESSION_CLOSED -> ConsoleSessions.Closed.read(in).applyTo(users.sessions());
            case PERMISSION_GRANTED -> Permissions.Granted.read(in).applyTo(permissions);
            case PERMISSION_REVOKED -> Permissions.Revoked.read(in).applyTo(permissions);
            case POLICY_SAVED -> Policies.Saved.read(in).applyTo(policies);
            case POLICY_DELETED -> Policies.Deleted.read(in).applyTo(policies);
            case WEBHOOK_SAVED -> Webhooks.Saved.read(in).applyTo(webhooks);
            case WEBHOOK_DELETED -> Webhooks.Deleted.read(in).applyTo(webhooks);
            case VIRTUAL_HOST_DELETED -> TopologyFacts.HostDeleted.read(in).applyTo(topology);
            case VIRTUAL_HOST_DESCRIBED -> TopologyFacts.HostDescribed.read(in).applyTo(topology);
            case VIRTUAL_HOST_CREATED -> TopologyFacts.HostCreated.read(in).applyTo(topology);
            case EXCHANGE_DECLARED -> TopologyFacts.ExchangeDeclared.read(in).applyTo(topology);
            case EXCHANGE_DELETED -> TopologyFacts.ExchangeDeleted.read(in).applyTo(topology);
            case BOUND -> TopologyFacts.Bound.read(in).applyTo(topology);
            case UNBOUND -> TopologyFacts.Unbound.read(in).applyTo(topology);
            case QUEUE_DECLARED -> QueueFacts.Declared.read(in).applyTo(queues);
            case QUEUE_DELETED -> QueueFacts.Deleted.read(in).applyTo(queues);
            case QUEUE_PURGED -> QueueFacts.Purged.read(in).applyTo(queues);
            case QUEUE_OWNER_SET -> QueueFacts.OwnerSet.read(in).applyTo(queues);
            case QUEUE_POLICY_SET -> QueueFacts.PolicySet.read(in).applyTo(queues);
            case TTL_RAISES_SET -> QueueFacts.TtlRaisesSet.read(in).applyTo(queues);
            case QUEUE_IDS_USED -> QueueFacts.IdsUsed.read(in).applyTo(queues);
            case ENQUEUED -> MessageFacts.Enqueued.read(in).applyTo(queues);
            case MOVED -> MessageFacts.Moved.read(in).applyTo(queues);
            case LANES_RESTORED -> MessageFacts.LanesRestored.read(in).applyTo(queues);
            case PLACE_RESTORED -> MessageFacts.PlaceRestored.read(in).applyTo(queues);
            case STAGED -> Staging.Staged.read(in).applyTo(staging);
            case UNSTAGED -> Staging.Released.read(in).applyTo(staging);
            case LIST_APPENDED -> ListFacts.Appended.read(in).applyTo(lists);
            case LIST_ADVANCED -> ListFacts.Advanced.read(in).applyTo(lists);
            case LIST_RESTORED -> ListFacts.Restored.read(in).applyTo(lists);
            case KEY_HOLDER_SET -> KeyHolds.HolderSet.read(in).applyTo(keyHolds);
            case DEAD_COPY_NOTED -> KeyHolds.DeadCopyNoted.read(in).applyTo(keyHolds);
            case DELAYED_ID_ADDED -> DelayedIds.Added.read(in).applyTo(delayedIds);
            case DELAYED_IDS_RESTORED -> DelayedIds.Restored.read(in).applyTo(delayedIds);
            case DELAYED_COUNT_CHANGED -> DelayedCounts.Changed.read(in).applyTo(delayedCounts);
            case PREPARED -> PreparationFacts.Prepared.read(in).applyTo(preparations);
            case PREPARATION_CHECKED -> PreparationFacts.Checked.read(in).applyTo(preparations);
            case PREPARED_SET_ASIDE -> PreparationFacts.SetAside.read(in).applyTo(preparations);
            case PREPARATION_CLOSED -> PreparationFacts.Closed.read(in).applyTo(preparations);
            case JOB_SAVED -> StoredJobs.Saved.read(in).applyTo(jobs);
            case JOB_SET_CHANGED -> StoredJobs.SetChanged.read(in).applyTo(jobs);
            case JOB_FORGOTTEN -> StoredJobs.Forgotten.read(in).applyTo(jobs);
            case NOTED -> {}
        }
    }

    public Snapshot snapshot() {
        Snapshot snapshot =
                new Snapshot(stored -> Message.ofStored(stored).notes().parts(), IndexAppends::new);
        users.describe(snapshot);
        permissions.describe(snapshot);
        policies.describe(snapshot);
        webhooks.describe(snapshot);
        topology.describe(snapshot);
        queues.describe(snapshot);
        staging.describe(snapshot);
        keyHolds.describe(snapshot);
        delayedIds.describe(snapshot, Wheel.firedUpToMillis(delayTimers));
        delayedCounts.describe(snapshot);
        preparations.describe(snapshot);
        jobs.describe(snapshot);
        lists.describe(snapshot);
        return snapshot;
    }
}

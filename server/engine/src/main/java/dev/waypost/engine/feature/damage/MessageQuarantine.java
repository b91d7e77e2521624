package dev.waypost.engine.feature.damage;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.fact.DeliveryState;
import dev.waypost.engine.api.fact.MoveCause;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.message.Delay;
import dev.waypost.engine.api.message.LogText;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.refusal.ResourceName;
import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.delay.DelayedMessages;
import dev.waypost.engine.feature.order.KeyOrdering;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.CompressedLongSet;
import dev.waypost.engine.queue.PriorityLevel;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.routing.IncomingMessage;
import dev.waypost.engine.runtime.DeadlineQueue;
import dev.waypost.engine.storage.MessageStore;
import dev.waypost.engine.storage.UnreadableMessage;
import dev.waypost.store.Store;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.index.IndexListing;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves a message that cannot be read to a {@link QuarantineQueues quarantine queue}, so that its neighbours are
 * delivered. The message keeps its order key, as a dead letter can, until an operator purges that queue.
 *
 * <p>The message returns by itself once it can be read again: the disk has recovered, a file has been restored, or
 * a node with an intact copy can be reached again.
 */
public final class MessageQuarantine implements MessageStore.DamageListener {
    private static final Logger LOG = LoggerFactory.getLogger(MessageQuarantine.class);
    private static final long RECHECK_MILLIS = 60_000;
    /** Log lines for each queue, since a lost file can damage a million messages. */
    private static final int MAX_LOGGED = 100;

    private final EngineContext context;
    private final Store store;
    private final QuarantineQueues quarantineQueues;
    private final KeyOrdering keys;
    private final DelayedMessages delays;
    private final DeadlineQueue<Queue> rechecks;
    private final DeadlineQueue<Runnable> inNextRound;
    /** The quarantine queues that were filled before this engine started, and have no alarm yet. */
    private final Set<Queue> awaitingAlarm = new LinkedHashSet<>();

    public MessageQuarantine(EngineContext context, KeyOrdering keys, DelayedMessages delays) {
        this.context = context;
        this.store = context.store;
        this.quarantineQueues = new QuarantineQueues(context);
        this.keys = keys;
        this.delays = delays;
        this.rechecks = context.clock.deadlines(this::recheck);
        this.inNextRound = context.clock.deadlines(Runnable::run);
        context.startup.forEach(context.queues::walk, queue -> {
            if (QuarantineQueues.isQuarantine(queue)) {
                awaitingAlarm.add(queue);
                rechecks.makeDue(queue);
            }
        });
        context.messageStore.whenDamaged(this);
        store.damage().listen(new DamageAlarms(store.executors().engine(), context.queues, this, context.alarms));
        context.queues.onPurge(this::onPurgeOrDeletion);
        context.queues.onDeletion(this::onPurgeOrDeletion);
        context.queues.onDeletion(origin -> {
            Queue damaged = quarantineQueues.find(origin);
            if (damaged != null) {
                // Deferred, since the caller may be about to delete the quarantine queue too.
                inNextRound.makeDue(() ->
                        Optional.of(damaged).filter(it -> !it.isDeleted()).ifPresent(context.queueLifecycle::delete));
            }
        });
    }

    /**
     * For a message that is ready or being dead-lettered. Returns false if it is in quarantine already, or has to wait.
     */
    @Override
    public boolean quarantine(Queue queue, QueuedMessage queued, UnreadableMessage message) {
        Queue damaged = QuarantineQueues.isQuarantine(queue) ? null : quarantineQueues.declare(queue);
        if (damaged == null) {
            return false;
        }
        boolean holdsKey = keys.holdInQuarantine(queue, queued, damaged);
        enqueueQuarantined(damaged, queued.entry(), message);
        context.queues.move(queue, queued, DeliveryState.REMOVED, MoveCause.DAMAGED);
        raiseAlarm(damaged, message, holdsKey);
        return true;
    }

    /** Only the message names its virtual host. If that part is damaged too, the oldest host keeps the message. */
    @Override
    public boolean quarantineDelayed(MessageStore.Reader reader, IndexEntry entry, UnreadableMessage message) {
        Optional<VirtualHost> host = Optional.ofNullable(message.pendingRoute())
                .map(pendingRoute -> context.topology.findHost(pendingRoute.hostId()))
                .or(() -> context.topology.hosts().stream().min(Comparator.comparingLong(VirtualHost::id)));
        Optional<Queue> damaged = host.map(found -> quarantineQueues.declareForDelays(found.name(), reader));
        damaged.ifPresent(queue -> {
            enqueueQuarantined(queue, entry, message);
            raiseAlarm(queue, message, false);
        });
        return damaged.isPresent() || host.isEmpty();
    }

    /** For damage that the background scan finds. The queue is null unless the message is in its ready index. */
    void warnAhead(@Nullable Queue queue, long address) {
        if (queue == null) {
            String text = "message %d, which is delayed, prepared, parked or out with a consumer, is damaged on disk";
            context.alarms.raise(AlarmKind.DAMAGED_MESSAGE, null, null, text.formatted(address));
        } else if (!QuarantineQueues.isQuarantine(queue) && !hasQuarantined(queue)) {
            String text = "message %d in %s is damaged on disk, and will be set aside when its turn comes";
            context.alarms.raise(
                    AlarmKind.DAMAGED_MESSAGE, queue.host(), queue.name(), text.formatted(address, queue.resource()));
        }
    }

    /** Reads again what has been set aside from this queue, or in it. Returns false if it has no quarantine queue. */
    boolean recheckSoon(Queue queue) {
        Queue damaged = QuarantineQueues.isQuarantine(queue) ? queue : quarantineQueues.find(queue);
        if (damaged != null) {
            rechecks.makeDue(damaged);
        }
        return damaged != null;
    }

    private void enqueueQuarantined(Queue damaged, IndexEntry entry, UnreadableMessage message) {
        if (damaged.queuedCount() < MAX_LOGGED) {
            LOG.warn("{}", LogText.escape(message.name() + " is damaged, and moves to " + damaged.resource()));
        }
        context.queues.enqueue(damaged, 0, entry.withTimes(context.clock.nowMillis(), IndexEntry.NEVER));
        rechecks.bringForward(damaged, context.clock.after(RECHECK_MILLIS));
    }

    private void raiseAlarm(Queue damaged, UnreadableMessage message, boolean holdsKey) {
        String origin = QuarantineQueues.originOf(damaged);
        String where = origin == null
                ? "that was delayed in vhost '" + damaged.host() + "'"
                : "in " + ResourceName.queue(origin, damaged.host());
        String text = "%s %s is damaged on disk, and is set aside. Purge queue '%s' to discard it%s"
                .formatted(message.name(), where, damaged.name(), holdsKey ? " and free its order key" : "");
        context.alarms.raise(AlarmKind.DAMAGED_MESSAGE, damaged.host(), queueNameInAlarm(damaged), text);
    }

    private void onPurgeOrDeletion(Queue queue) {
        if (QuarantineQueues.isQuarantine(queue) || !hasQuarantined(queue)) {
            context.alarms.clear(AlarmKind.DAMAGED_MESSAGE, queue.host(), queueNameInAlarm(queue));
            rechecks.clear(queue);
            awaitingAlarm.remove(queue);
        }
    }

    private boolean hasQuarantined(Queue origin) {
        Queue damaged = quarantineQueues.find(origin);
        return damaged != null && damaged.queuedCount() > 0;
    }

    private static String queueNameInAlarm(Queue queue) {
        String origin = QuarantineQueues.isQuarantine(queue) ? QuarantineQueues.originOf(queue) : null;
        return origin == null ? queue.name() : origin;
    }

    private void recheck(Queue damaged) {
        if (damaged.queuedCount() == 0) {
            onPurgeOrDeletion(damaged);
            return;
        }
        PriorityLevel level = damaged.levels().get(0);
        IndexListing<IndexEntry> readyIndex = level.listing();
        CompressedLongSet holes = level.holes().copy();
        // The listing waits for pages that are being written, which the reading thread should not.
        store.pager()
                .afterWrites(() -> store.executors().reads().execute(() -> {
                    QuarantineRecheck found = QuarantineRecheck.of(readyIndex, holes, store.blobs());
                    store.executors().engine().execute(() -> inNextRound.makeDue(() -> restoreIntact(damaged, found)));
                }));
    }

    private void restoreIntact(Queue damaged, QuarantineRecheck found) {
        long before = damaged.queuedCount();
        found.intact().forEach((queued, head) -> {
            if (damaged.isQueued(queued)) {
                restore(damaged, queued, head);
            }
        });
        if (found.damaged() != null && awaitingAlarm.remove(damaged)) {
            raiseAlarm(damaged, found.damaged(), keys.holdsKeys(damaged));
        }
        if (before > 0) {
            rechecks.set(damaged, context.clock.after(damaged.queuedCount() < before ? 0 : RECHECK_MILLIS));
        }
    }

    private void restore(Queue damaged, QueuedMessage queued, Message head) {
        String name = QuarantineQueues.originOf(damaged);
        Queue origin = name == null ? null : context.queues.find(damaged.host(), name);
        if (origin != null) {
            IncomingMessage incoming =
                    new IncomingMessage(queued.entry(), head.properties().priority(), QueueSettings.NONE, null);
            keys.redriven(damaged, queued, origin, requireNonNull(context.enqueuer.enqueue(origin, incoming)));
        } else if (name == null && head.annotations().pendingRoute() != null) {
            // Only the head of the message is in memory, so this goes through a timer, which reads the body.
            delays.delay(head, queued.entry(), Delay.NONE).start().run();
        } else {
            return;
        }
        context.queues.move(damaged, queued, DeliveryState.REMOVED, MoveCause.READABLE_AGAIN);
    }
}

package dev.waypost.engine.damage;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.alarm.AlarmKind;
import dev.waypost.engine.alarm.Alarms;
import dev.waypost.engine.clock.Deadlines;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.declare.QueueAccess;
import dev.waypost.engine.declare.QueueLife;
import dev.waypost.engine.field.Printable;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.order.OrderKeys;
import dev.waypost.engine.queue.Cause;
import dev.waypost.engine.queue.Lane;
import dev.waypost.engine.queue.Numbers;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueSettings;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.queue.Standing;
import dev.waypost.engine.refusal.Resource;
import dev.waypost.engine.route.Arrival;
import dev.waypost.engine.route.Enqueuer;
import dev.waypost.engine.route.Routing;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.engine.shelf.Unreadable;
import dev.waypost.engine.topology.Topology;
import dev.waypost.engine.topology.VirtualHost;
import dev.waypost.store.Store;
import dev.waypost.store.index.Entry;
import dev.waypost.store.index.Listing;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves a message that cannot be read to a {@link DamagedQueues quarantine queue}, so that its neighbours are
 * delivered. The message keeps its order key, as a dead letter can, until an operator purges that queue.
 *
 * <p>The message returns by itself once it can be read again: the disk has recovered, a file has been restored, or
 * a node with an intact copy has become the leader.
 */
public final class DamagedMessages implements Shelf.DamageListener {
    private static final Logger LOG = LoggerFactory.getLogger(DamagedMessages.class);
    private static final long RECHECK_MILLIS = 60_000;
    /** Log lines for each queue, since a lost file can damage a million messages. */
    private static final int MAX_LOGGED = 100;

    private final Store store;
    private final Topology topology;
    private final Queues queues;
    private final DamagedQueues damagedQueues;
    private final OrderKeys keys;
    private final Enqueuer enqueuer;
    private final Alarms alarms;
    private final Schedule schedule;
    private final BiConsumer<Message, Entry> routeDelayed;
    private final Deadlines<Queue> rechecks;
    private final Deadlines<Runnable> inNextRound;
    /** The quarantine queues that were filled before this engine started, and have no alarm yet. */
    private final Set<Queue> unannounced = new LinkedHashSet<>();

    public DamagedMessages(
            Store store,
            Routing routing,
            QueueLife life,
            QueueAccess access,
            OrderKeys keys,
            Schedule schedule,
            BiConsumer<Message, Entry> routeDelayed) {
        this.store = store;
        this.topology = routing.topology();
        this.queues = routing.queues();
        this.damagedQueues = new DamagedQueues(queues, access);
        this.keys = keys;
        this.enqueuer = routing.enqueuer();
        this.alarms = routing.alarms();
        this.schedule = schedule;
        this.routeDelayed = routeDelayed;
        this.rechecks = schedule.deadlines(this::recheck);
        this.inNextRound = schedule.deadlines(Runnable::run);
        queues.all().stream().filter(DamagedQueues::isOne).forEach(unannounced::add);
        unannounced.forEach(rechecks::makeDue);
        store.damage().listen(new DamageAlarms(store.workers().engine(), queues, this, alarms));
        queues.onPurge(this::emptied);
        queues.onDeletion(this::emptied);
        queues.onDeletion(origin -> {
            Queue damaged = damagedQueues.find(origin);
            if (damaged != null) {
                // Deferred, since the caller may be about to delete the quarantine queue too.
                inNextRound.makeDue(
                        () -> Optional.of(damaged).filter(it -> !it.isDeleted()).ifPresent(life::delete));
            }
        });
    }

    /** For a message that is ready or being dead-lettered. Returns false if it is in quarantine already. */
    @Override
    public boolean setAside(Queue queue, Place place, Unreadable message) {
        if (DamagedQueues.isOne(queue)) {
            return false;
        }
        Queue damaged = damagedQueues.declare(queue);
        boolean holdsKey = keys.holdFor(queue, place, damaged);
        enter(damaged, place.entry(), message);
        queues.move(queue, place, Standing.GONE, Cause.DAMAGED);
        announce(damaged, message, holdsKey);
        return true;
    }

    /** Only the message names its virtual host. If that part is damaged too, the oldest host keeps the message. */
    @Override
    public void setAsideDelayed(Entry entry, Unreadable message) {
        Optional.ofNullable(message.hold())
                .map(hold -> topology.findHost(hold.hostId()))
                .or(() -> topology.hosts().stream().min(Comparator.comparingLong(VirtualHost::id)))
                .map(host -> damagedQueues.declareForDelays(host.name()))
                .ifPresent(damaged -> {
                    enter(damaged, entry, message);
                    announce(damaged, message, false);
                });
    }

    /** For damage that the background scan finds. The queue is null unless the message is in its ready index. */
    void foresee(@Nullable Queue queue, long address) {
        if (queue == null) {
            String text = "message %d, which is delayed, prepared, parked or out with a consumer, is damaged on disk";
            alarms.raise(AlarmKind.DAMAGED_MESSAGE, null, null, text.formatted(address));
        } else if (!DamagedQueues.isOne(queue) && !hasSetAside(queue)) {
            String text = "message %d in %s is damaged on disk, and will be set aside when its turn comes";
            alarms.raise(
                    AlarmKind.DAMAGED_MESSAGE, queue.host(), queue.name(), text.formatted(address, queue.resource()));
        }
    }

    private void enter(Queue damaged, Entry entry, Unreadable message) {
        if (damaged.queuedCount() < MAX_LOGGED) {
            LOG.warn("{}", Printable.of(message.name() + " is damaged, and moves to " + damaged.resource()));
        }
        queues.enqueue(damaged, 0, entry.entering(schedule.nowMillis(), Entry.NEVER));
        rechecks.bringForward(damaged, schedule.after(RECHECK_MILLIS));
    }

    private void announce(Queue damaged, Unreadable message, boolean holdsKey) {
        String origin = DamagedQueues.originOf(damaged);
        String where = origin == null
                ? "that was delayed in vhost '" + damaged.host() + "'"
                : "in " + Resource.queue(origin, damaged.host());
        String text = "%s %s is damaged on disk, and is set aside. Purge queue '%s' to discard it%s"
                .formatted(message.name(), where, damaged.name(), holdsKey ? " and free its order key" : "");
        alarms.raise(AlarmKind.DAMAGED_MESSAGE, damaged.host(), alarmedName(damaged), text);
    }

    private void emptied(Queue queue) {
        if (DamagedQueues.isOne(queue) || !hasSetAside(queue)) {
            alarms.clear(AlarmKind.DAMAGED_MESSAGE, queue.host(), alarmedName(queue));
            rechecks.clear(queue);
            unannounced.remove(queue);
        }
    }

    private boolean hasSetAside(Queue origin) {
        Queue damaged = damagedQueues.find(origin);
        return damaged != null && damaged.queuedCount() > 0;
    }

    private static String alarmedName(Queue queue) {
        String origin = DamagedQueues.isOne(queue) ? DamagedQueues.originOf(queue) : null;
        return origin == null ? queue.name() : origin;
    }

    private void recheck(Queue damaged) {
        if (damaged.queuedCount() == 0) {
            emptied(damaged);
            return;
        }
        Lane lane = damaged.lanes().get(0);
        Listing<Entry> line = lane.listing();
        Numbers holes = lane.holes().copy();
        // The listing waits for pages that are being written, which the reading thread should not.
        store.pages()
                .afterWrites(() -> store.workers().reads().execute(() -> {
                    Recheck found = Recheck.of(line, holes, store.blobs());
                    store.workers().engine().execute(() -> inNextRound.makeDue(() -> rechecked(damaged, found)));
                }));
    }

    private void rechecked(Queue damaged, Recheck found) {
        long before = damaged.queuedCount();
        found.intact().forEach((place, head) -> {
            if (damaged.isQueued(place)) {
                putBack(damaged, place, head);
            }
        });
        if (found.damaged() != null && unannounced.remove(damaged)) {
            announce(damaged, found.damaged(), keys.holdsKeys(damaged));
        }
        if (before > 0) {
            rechecks.set(damaged, schedule.after(damaged.queuedCount() < before ? 0 : RECHECK_MILLIS));
        }
    }

    private void putBack(Queue damaged, Place place, Message head) {
        String name = DamagedQueues.originOf(damaged);
        Queue origin = name == null ? null : queues.find(damaged.host(), name);
        if (origin != null) {
            Arrival arrival = new Arrival(place.entry(), head.properties().priority(), QueueSettings.NONE, null);
            keys.redriven(damaged, place, origin, requireNonNull(enqueuer.enter(origin, arrival)));
        } else if (name == null && head.notes().hold() != null) {
            routeDelayed.accept(head, place.entry());
        } else {
            return;
        }
        queues.move(damaged, place, Standing.GONE, Cause.READABLE_AGAIN);
    }
}

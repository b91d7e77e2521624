package dev.waypost.engine.limit;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.clock.Deadlines;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.list.PagedLists;
import dev.waypost.engine.queue.Agenda;
import dev.waypost.engine.queue.Cause;
import dev.waypost.engine.queue.Lane;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.queue.Reason;
import dev.waypost.engine.queue.Standing;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.engine.timer.Timer;
import dev.waypost.engine.timer.Wheels;
import dev.waypost.store.index.Entry;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Ends messages on time, wherever they stand. The head of each line is watched; only a message that could expire before
 * one ahead of it, or that has left the line, needs a timer. A timer that cannot end its message at once leaves it in a
 * list of its queue, so no queue holds up the timers of another.
 */
public final class Expiry {
    /** Dying messages are on the heap, so no more are made while this many of a queue wait for the disk. */
    public static final int MAX_DYING = 1024;

    private static final long ONLY_LIST = 0;

    private final Queues queues;
    private final Agenda agenda;
    private final Schedule schedule;
    private final Lifetimes lifetimes;
    private final Deadlines<Queue> nextAtHead;
    private final Wheels timers;
    private final PagedLists<Place> due;
    /** By wheel. */
    private final Map<Long, Set<Queue>> awaitingTimers = new HashMap<>();

    private long latestFiredMillis;

    /**
     * Takes up the timers and the messages that are due.
     *
     * @param startAddress where the journal ended when this engine started
     */
    public Expiry(
            Queues queues,
            Agenda agenda,
            Schedule schedule,
            Shelf shelf,
            PagedLists<Timer> buckets,
            PagedLists<Place> due,
            long startAddress) {
        this.queues = queues;
        this.agenda = agenda;
        this.schedule = schedule;
        this.lifetimes = new Lifetimes(queues, shelf, schedule, startAddress);
        this.nextAtHead = schedule.deadlines(agenda::touch);
        this.timers = new Wheels(buckets, schedule, (wheelId, timer) -> fire(timer));
        this.due = due;
        timers.afterEachRun(this::touchIfCaughtUp);
        due.whenLoaded(
                (queueId, list) -> Optional.ofNullable(queues.find(queueId)).ifPresent(agenda::touch));
        queues.onPurge(queue -> due.dropAll(queue.id()));
        queues.onDeletion(queue -> due.dropAll(queue.id()));
        queues.onDeletion(nextAtHead::clear);
    }

    /** Call just before a message enters a queue. */
    public void entering(Queue queue, int priority, Entry entry, boolean hasOwnTtl) {
        // If the policy goes, the messages ahead stay, and this one still has to expire.
        if ((hasOwnTtl && queue.hasPolicyTtl()) || queue.wouldExpireOutOfTurn(priority, entry)) {
            setTimer(queue, queue.nextPlace(priority, entry), entry.expiresAtMillis());
        }
    }

    /**
     * Returns or parks a message, unless its time is known to be up.
     *
     * @return the message as it now stands; null if it expired instead
     */
    public @Nullable Place moveOrExpire(Queue queue, Place place, Standing to, Reason reason) {
        agenda.touch(queue);
        Entry entry = place.entry();
        if (isSurelyOver(queue, entry)) {
            queues.kill(queue, place, Cause.EXPIRED);
            return null;
        }
        Place moved = entry.expires() ? place.withExpiryTimer() : place;
        if (entry.expiresAtMillis() <= schedule.nowMillis()) {
            due.append(queue.id(), ONLY_LIST, moved, false);
        } else if (entry.expires() && !hasTimerToCome(place)) {
            setTimer(queue, moved, entry.expiresAtMillis());
        }
        queues.move(queue, moved, to, reason);
        return moved;
    }

    /** A message with no time to live at all may still go to a consumer that is waiting when it arrives. */
    public boolean forbidsDelivery(Queue queue, Place head) {
        long earliestMillis = schedule.nowMillis() + (head.hasExpiryTimer() ? 1 : 0);
        return head.entry().expiresAtMillis() < earliestMillis && lifetimes.ofHead(queue, head) < earliestMillis;
    }

    /** Deals with one message that is due; if there is none, has the queue touched when one at a head will be. */
    public boolean expireOne(Queue queue) {
        if (due.elementCount() > 0 && takeDue(queue)) {
            return true;
        }
        for (Lane lane : queue.lanes()) {
            if (expireIfDue(queue, lane.firstReturned()) || expireIfDue(queue, lane.expiringHead())) {
                return true;
            }
        }
        return false;
    }

    /** Whether the queue may still hold a message whose time is up, as after a stop. If so, it will be touched again. */
    boolean isBehind(Queue queue) {
        if (due.exists(queue.id(), ONLY_LIST)) {
            return true;
        }
        for (Lane lane : queue.lanes()) {
            if (lane.hidesExpiringHead()
                    || isOverdue(queue, lane.expiringHead())
                    || isOverdue(queue, lane.firstReturned())) {
                return true;
            }
        }
        long wheelId = Wheels.idOf(queue.host());
        if (timers.isBehind(wheelId) && mayHaveTimers(queue)) {
            awaitingTimers
                    .computeIfAbsent(wheelId, unused -> new LinkedHashSet<>())
                    .add(queue);
            return true;
        }
        return false;
    }

    private static boolean mayHaveTimers(Queue queue) {
        return queue.blockedCount() + queue.retryingCount() > 0
                || queue.lanes().stream()
                        .anyMatch(lane -> lane.expiringHead() != null
                                || lane.returned().stream().anyMatch(Place::hasExpiryTimer));
    }

    private boolean isOverdue(Queue queue, @Nullable Place head) {
        return head != null && lifetimes.ofHead(queue, head) < schedule.nowMillis();
    }

    private boolean isSurelyOver(Queue queue, Entry entry) {
        return entry.expiresAtMillis() <= schedule.nowMillis()
                && lifetimes.atTheLatest(queue, entry) <= schedule.nowMillis();
    }

    private void touchIfCaughtUp() {
        for (long wheelId : List.copyOf(awaitingTimers.keySet())) {
            if (!timers.isBehind(wheelId)) {
                requireNonNull(awaitingTimers.remove(wheelId)).forEach(agenda::touch);
            }
        }
    }

    private boolean expireIfDue(Queue queue, @Nullable Place head) {
        long atMillis = head == null ? Entry.NEVER : lifetimes.ofHead(queue, head);
        if (head == null || atMillis == Entry.NEVER || atMillis == Lifetimes.UNKNOWN) {
            return false;
        }
        if (atMillis > schedule.nowMillis()) {
            nextAtHead.bringForward(queue, atMillis);
            return false;
        }
        queues.kill(queue, head, Cause.EXPIRED);
        return true;
    }

    /** Ends the first message in the queue's list, or gives it a new timer if its time to live has grown. */
    private boolean takeDue(Queue queue) {
        Place place = due.peek(queue.id(), ONLY_LIST);
        if (place == null) {
            return false;
        }
        long atMillis =
                queue.isQueued(place) ? lifetimes.of(queue, place.entry(), () -> upcomingDue(queue)) : Entry.NEVER;
        if (atMillis == Lifetimes.UNKNOWN) {
            return false;
        }
        due.advance(queue.id(), ONLY_LIST, 1);
        if (atMillis <= schedule.nowMillis()) {
            queues.kill(queue, place, Cause.EXPIRED);
        } else if (atMillis != Entry.NEVER) {
            setTimer(queue, place, atMillis);
        }
        return true;
    }

    private Stream<Entry> upcomingDue(Queue queue) {
        return due.upcoming(queue.id(), ONLY_LIST).filter(queue::isQueued).map(Place::entry);
    }

    /** Its timer may have fired while it was out, before the clock was set back. */
    private boolean hasTimerToCome(Place place) {
        return place.hasExpiryTimer() && place.entry().expiresAtMillis() > latestFiredMillis;
    }

    private void setTimer(Queue queue, Place place, long atMillis) {
        timers.set(Wheels.idOf(queue.host()), new Timer(atMillis, queue.id(), place), false);
    }

    /** A message that is out does not expire now, but when it comes back. */
    private boolean fire(Timer timer) {
        latestFiredMillis = Math.max(latestFiredMillis, timer.dueAtMillis());
        Queue queue = queues.find(timer.queueId());
        if (queue == null || !queue.isQueued(timer.place())) {
            return true;
        }
        if (queue.dying().size() < MAX_DYING
                && !due.exists(queue.id(), ONLY_LIST)
                && isSurelyOver(queue, timer.entry())) {
            queues.kill(queue, timer.place(), Cause.EXPIRED);
        } else {
            due.append(queue.id(), ONLY_LIST, timer.place(), false);
        }
        agenda.touch(queue);
        return true;
    }
}

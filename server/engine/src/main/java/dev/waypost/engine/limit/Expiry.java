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
 * Expires messages on time, wherever they are in their queue. The head of each ready index is watched. A message
 * needs a timer only if it could expire before a message ahead of it, or has left the ready index. A timer that
 * cannot expire its message at once adds it to a list for that queue, so no queue holds up the timers of another.
 */
public final class Expiry {
    /** Messages that wait to be dead-lettered are on the heap, so a queue stops expiring while it has this many. */
    public static final int MAX_DYING = 1024;

    private static final long ONLY_LIST = 0;

    private final Queues queues;
    private final Agenda agenda;
    private final Schedule schedule;
    private final Lifetimes lifetimes;
    private final Deadlines<Queue> nextAtHead;
    private final Wheels timers;
    private final PagedLists<Place> due;
    /** The queues to wake once a timing wheel has caught up, by wheel id. */
    private final Map<Long, Set<Queue>> awaitingTimers = new HashMap<>();

    private long latestFiredMillis;

    /**
     * Resumes the stored timers, and the lists of messages that are due.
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
        // If the policy is removed, the messages ahead stop expiring, and this message still has to expire on
        // time.
        if ((hasOwnTtl && queue.hasPolicyTtl()) || queue.wouldExpireOutOfTurn(priority, entry)) {
            setTimer(queue, queue.nextPlace(priority, entry), entry.expiresAtMillis());
        }
    }

    /**
     * Requeues or parks a message, unless it is known to have expired.
     *
     * @return the message in its new state; null if it expired instead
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

    /** Whether the head has expired. With a TTL of 0 it may still go to a consumer that is already waiting. */
    public boolean forbidsDelivery(Queue queue, Place head) {
        long earliestMillis = schedule.nowMillis() + (head.hasExpiryTimer() ? 1 : 0);
        return head.entry().expiresAtMillis() < earliestMillis && lifetimes.ofHead(queue, head) < earliestMillis;
    }

    /** Handles one message that is due. If there is none, arranges to wake the queue when its next head expires. */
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

    /** Whether the queue may still hold an expired message, as after a restart. If so, it is woken again. */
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

    /** Expires the first message in the queue's due list, or gives it a new timer if its TTL has been raised. */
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

    /** The message's timer may have fired while it was unacked, before the clock was set back. */
    private boolean hasTimerToCome(Place place) {
        return place.hasExpiryTimer() && place.entry().expiresAtMillis() > latestFiredMillis;
    }

    private void setTimer(Queue queue, Place place, long atMillis) {
        timers.set(Wheels.idOf(queue.host()), new Timer(atMillis, queue.id(), place), false);
    }

    /** An unacked message does not expire now, but when it is requeued. */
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

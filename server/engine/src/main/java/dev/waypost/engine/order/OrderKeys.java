package dev.waypost.engine.order;

import dev.waypost.engine.limit.Expiry;
import dev.waypost.engine.list.PagedLists;
import dev.waypost.engine.queue.Agenda;
import dev.waypost.engine.queue.Cause;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.queue.Reason;
import dev.waypost.engine.queue.Standing;
import dev.waypost.engine.round.Jobs;
import dev.waypost.store.index.Entry;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Delivers the messages of each {@code x-order-key} one at a time. A message locks its key when it is delivered, or
 * reaches the front of the key's waiting list. It keeps the lock through every retry, until it is removed from the
 * queue.
 */
public final class OrderKeys {
    private final KeyHolds holds;
    private final KeyLimit limit;
    private final PagedLists<Place> blocked;
    private final Queues queues;
    private final Agenda agenda;
    private final Expiry expiry;
    private final Jobs jobs;
    private final OldestBlocked oldestBlocked;
    /** The keys that are free and have messages waiting. */
    private final KeysByQueue awaitingHolder = new KeysByQueue();
    /** Free keys whose first waiting message is being read from disk. */
    private final KeysByQueue awaitingDisk = new KeysByQueue();

    public OrderKeys(
            KeyHolds holds,
            KeyLimit limit,
            PagedLists<Place> blocked,
            Queues queues,
            Agenda agenda,
            Expiry expiry,
            Jobs jobs) {
        this.holds = holds;
        this.limit = limit;
        this.blocked = blocked;
        this.queues = queues;
        this.agenda = agenda;
        this.expiry = expiry;
        this.jobs = jobs;
        this.oldestBlocked = new OldestBlocked(blocked);
        blocked.whenLoaded((queueId, hash) -> passOn(new QueueKey(queueId, hash)));
        queues.onGone(this::gone);
        queues.onPurge(this::emptied);
        queues.onDeletion(this::emptied);
        // The broker may have stopped in the middle of a purge or a deletion.
        for (long queueId : concat(holds.queueIds(), blocked.owners())) {
            Survivors survivors = new Survivors(queues.find(queueId));
            keysIn(queueId).forEachRemaining(key -> tidy(key, survivors));
        }
    }

    /** Whether an earlier message with the same key is still in the queue. */
    public boolean isBlocked(Queue queue, Place head) {
        if (!head.entry().isKeyed()) {
            return false;
        }
        QueueKey key = keyOf(queue, head);
        long holder = holds.holder(key);
        return holder == KeyHolds.FREE ? blocked.exists(key.queueId(), key.hash()) : holder != head.offset();
    }

    public void block(Queue queue, Place head) {
        Place parked = expiry.moveOrExpire(queue, head, Standing.PARKED, new Reason(Cause.BLOCKED));
        if (parked != null) {
            blocked.append(queue.id(), head.entry().orderKey(), parked, false);
        }
    }

    /** Only for a queue that has blocked messages. Null while the disk is being read; the queue is woken afterwards. */
    public @Nullable Place oldestBlocked(Queue queue) {
        return oldestBlocked.find(queue);
    }

    public boolean hasRoomFor(Queue queue, Place head) {
        return !head.entry().isKeyed() || !queue.isInLine(head) || limit.allowsAnotherKey(queue);
    }

    /** Locks the message's key, if it has one. Call when the message is delivered and needs an ack. */
    public void take(Queue queue, Place place) {
        if (place.entry().isKeyed() && holds.holder(keyOf(queue, place)) == KeyHolds.FREE) {
            limit.setHolder(keyOf(queue, place), place.offset());
        }
    }

    /** Gives one free key to its first waiting message, which becomes ready. Returns whether there was such a key. */
    public boolean unblockOne(Queue queue) {
        QueueKey key = awaitingHolder.removeFirst(queue.id());
        if (key == null) {
            return false;
        }
        Place next = blocked.peek(queue.id(), key.hash());
        if (next == null) {
            if (blocked.exists(queue.id(), key.hash())) {
                awaitingDisk.add(key);
            }
            return true;
        }
        blocked.advance(queue.id(), key.hash(), 1);
        if (queue.isParked(next)) {
            take(queue, next);
            queues.move(queue, next, Standing.RETURNED, Cause.RESUMED);
        } else {
            passOn(key);
        }
        return true;
    }

    /** Whether a free key has yet to reach its next message. */
    public boolean isUnblocking(Queue queue) {
        return awaitingHolder.hasAny(queue.id()) || awaitingDisk.hasAny(queue.id());
    }

    /**
     * Makes a message keep its key as a dead letter, whatever {@code x-order-on-dead} says. The message is recorded
     * as its own dead copy, so that the request survives a restart and ends when the message leaves the queue.
     */
    public void holdWhenDead(Queue queue, Place place) {
        long address = place.entry().address();
        if (place.entry().isKeyed() && !holds.deadCopiesIn(queue.id()).containsKey(address)) {
            limit.noteDeadCopy(queue.id(), address, keyOf(queue, place), true);
        }
    }

    /** Call before a message that a consumer failed on is removed, once its dead letter has entered the targets. */
    public void deadLettered(Queue queue, Place place, List<Queue> targets, Entry copy) {
        boolean asked = keyOf(queue, place)
                .equals(holds.deadCopiesIn(queue.id()).get(place.entry().address()));
        if ((asked || queue.settings().deadBlocksKey()) && place.entry().isKeyed()) {
            // A dead letter that returns to the same queue would wait for itself.
            targets.stream()
                    .filter(target -> target != queue)
                    .forEach(target -> limit.noteDeadCopy(target.id(), copy.address(), keyOf(queue, place), true));
        }
    }

    /**
     * Call before a message moves to quarantine. Returns whether it keeps its key there, which it does unless
     * another message holds the key.
     */
    public boolean holdFor(Queue queue, Place place, Queue aside) {
        if (!place.entry().isKeyed() || isBlocked(queue, place)) {
            return false;
        }
        take(queue, place);
        limit.noteDeadCopy(aside.id(), place.entry().address(), keyOf(queue, place), true);
        return true;
    }

    /** Whether a message in this queue holds a key of another queue. */
    public boolean holdsKeys(Queue aside) {
        return !holds.deadCopiesIn(aside.id()).isEmpty();
    }

    /** Call once a redriven copy is back in its queue. If the dead letter held its key, the copy goes first. */
    public void redriven(Queue from, Place letter, Queue target, Place entered) {
        long address = letter.entry().address();
        QueueKey key = holds.deadCopiesIn(from.id()).get(address);
        if (key != null && key.queueId() == target.id()) {
            holds.queuesWithDeadCopy(address).forEach(queueId -> limit.noteDeadCopy(queueId, address, key, false));
            limit.setHolder(key, entered.offset());
            expiry.moveOrExpire(target, entered, Standing.RETURNED, new Reason(Cause.RESUMED));
        }
    }

    private void gone(Queue queue, Place place) {
        if (!place.entry().isKeyed()) {
            return;
        }
        QueueKey key = keyOf(queue, place);
        if (holds.holder(key) == place.offset()) {
            freeUnlessDead(key);
        }
        deadCopyGone(queue, place.entry().address());
    }

    /** Only messages that are unacked or being dead-lettered can be left in the queue. */
    private void emptied(Queue queue) {
        oldestBlocked.forget(queue);
        awaitingHolder.clear(queue.id());
        awaitingDisk.clear(queue.id());
        Survivors survivors = new Survivors(queues.find(queue.id()));
        jobs.forEach(queue.host(), keysIn(queue.id()), key -> tidy(key, survivors));
        for (long address : List.copyOf(holds.deadCopiesIn(queue.id()).keySet())) {
            if (!survivors.hasAddress(address)) {
                deadCopyGone(queue, address);
            }
        }
    }

    /** Drops a key's lock and list if their messages are removed. A list with newer messages skips them later. */
    private void tidy(QueueKey key, Survivors survivors) {
        Queue queue = queues.find(key.queueId());
        long waiting = blocked.size(key.queueId(), key.hash());
        if (waiting > 0 && (queue == null || queue.blockedCount() == 0)) {
            blocked.advance(key.queueId(), key.hash(), waiting);
        }
        long holder = holds.holder(key);
        if (holder == KeyHolds.FREE) {
            passOn(key);
        } else if (survivors.isGone(holder)) {
            freeUnlessDead(key);
        }
    }

    /** The keys that are locked or have a waiting list. A key that has both comes twice. */
    private Iterator<QueueKey> keysIn(long queueId) {
        return Arrays.stream(concat(holds.heldIn(queueId), blocked.keys(queueId)))
                .mapToObj(hash -> new QueueKey(queueId, hash))
                .iterator();
    }

    private static long[] concat(Set<Long> some, Set<Long> others) {
        return Stream.concat(some.stream(), others.stream())
                .mapToLong(Long::longValue)
                .toArray();
    }

    private void deadCopyGone(Queue queue, long address) {
        QueueKey key = holds.deadCopiesIn(queue.id()).get(address);
        if (key != null) {
            limit.noteDeadCopy(queue.id(), address, key, false);
            freeUnlessDead(key);
        }
    }

    private void freeUnlessDead(QueueKey key) {
        if (!holds.hasDeadCopy(key)) {
            limit.setHolder(key, KeyHolds.FREE);
            passOn(key);
        }
    }

    private void passOn(QueueKey key) {
        Queue queue = queues.find(key.queueId());
        if (queue == null) {
            return;
        }
        awaitingDisk.remove(key);
        if (holds.holder(key) == KeyHolds.FREE && blocked.exists(key.queueId(), key.hash())) {
            awaitingHolder.add(key);
        }
        agenda.touch(queue);
    }

    private static QueueKey keyOf(Queue queue, Place place) {
        return new QueueKey(queue.id(), place.entry().orderKey());
    }
}

package dev.waypost.engine.feature.order;

import dev.waypost.engine.api.fact.DeliveryState;
import dev.waypost.engine.api.fact.MoveCause;
import dev.waypost.engine.api.fact.MoveReason;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.shard.KeyClaim;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.limit.MessageExpiry;
import dev.waypost.engine.queue.PriorityLevel;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.storage.PagedLists;
import dev.waypost.engine.storage.ShardNotice;
import dev.waypost.store.index.IndexEntry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Delivers the messages of each {@code x-order-key} one at a time. A message locks its key when it is delivered, or
 * reaches the front of the key's waiting list. It keeps the lock through every retry, until it is removed from the
 * queue.
 */
public final class KeyOrdering {
    private final EngineContext context;
    private final OrderKeyLocks locks;
    private final OrderKeyQuota quota;
    private final PagedLists<QueuedMessage> blocked;
    private final MessageExpiry expiry;
    private final OldestBlockedFinder oldestBlocked;
    /** The keys that are free and have messages waiting. */
    private final OrderKeySet awaitingHolder = new OrderKeySet();
    /** Free keys whose first waiting message is being read from disk. */
    private final OrderKeySet awaitingDisk = new OrderKeySet();
    /** While true, the two sets may lack keys that an earlier engine has freed. */
    private boolean isResuming = true;

    public KeyOrdering(
            EngineContext context, OrderKeyLocks locks, PagedLists<QueuedMessage> blocked, MessageExpiry expiry) {
        this.context = context;
        this.locks = locks;
        this.quota = new OrderKeyQuota(context, locks);
        this.blocked = blocked;
        this.expiry = expiry;
        this.oldestBlocked = new OldestBlockedFinder(blocked);
        blocked.whenLoaded((queueId, hash) -> scheduleUnblock(new OrderKey(queueId, hash)));
        context.queues.onMessageRemoved(this::onRemoval);
        context.queues.onPurge(this::onPurgeOrDeletion);
        context.queues.onDeletion(this::onPurgeOrDeletion);
        context.queues.moving().onClearing(this::forgetWaiting);
        context.startup.forEach(
                () -> Arrays.stream(concat(locks.queueIds(), blocked.owners()))
                        .distinct()
                        .iterator(),
                this::resume);
        context.startup.run(() -> isResuming = false);
    }

    /** Whether an earlier message with the same key is still in the queue. */
    public boolean isBlocked(Queue queue, QueuedMessage head) {
        if (!head.entry().isKeyed()) {
            return false;
        }
        OrderKey key = keyOf(queue, head);
        long holder = locks.holder(key);
        return holder == OrderKeyLocks.FREE ? blocked.exists(key.queueId(), key.hash()) : holder != head.offset();
    }

    public void block(Queue queue, QueuedMessage head) {
        QueuedMessage parked =
                expiry.moveOrExpire(queue, head, DeliveryState.PARKED, new MoveReason(MoveCause.BLOCKED));
        if (parked != null) {
            blocked.append(queue.id(), head.entry().orderKey(), parked, false);
        }
    }

    /** Only for a queue that has blocked messages. Null while the disk is being read; the queue is woken afterwards. */
    public @Nullable QueuedMessage oldestBlocked(Queue queue) {
        return oldestBlocked.find(queue);
    }

    public boolean hasRoomFor(Queue queue, QueuedMessage head) {
        return !head.entry().isKeyed() || !queue.isInReadyIndex(head) || quota.allowsAnotherKey(queue);
    }

    /** Locks the message's key, if it has one. Call when the message is delivered and needs an ack. */
    public void acquire(Queue queue, QueuedMessage queued) {
        if (queued.entry().isKeyed() && locks.holder(keyOf(queue, queued)) == OrderKeyLocks.FREE) {
            locks.setHolder(keyOf(queue, queued), queued.offset());
        }
    }

    /** Gives one free key to its first waiting message, which becomes ready. Returns whether there was such a key. */
    public boolean unblockOne(Queue queue) {
        OrderKey key = awaitingHolder.removeFirst(queue.id());
        if (key == null) {
            return false;
        }
        QueuedMessage next = blocked.peek(queue.id(), key.hash());
        if (next == null) {
            if (blocked.exists(queue.id(), key.hash())) {
                awaitingDisk.add(key);
            }
            return true;
        }
        blocked.advance(queue.id(), key.hash(), 1);
        if (queue.isParked(next)) {
            acquire(queue, next);
            context.queues.move(queue, next, DeliveryState.REQUEUED, MoveCause.RESUMED);
        } else {
            scheduleUnblock(key);
        }
        return true;
    }

    /** Whether a free key has yet to reach its next message. */
    public boolean isUnblocking(Queue queue) {
        return awaitingHolder.hasAny(queue.id())
                || awaitingDisk.hasAny(queue.id())
                || (isResuming && queue.blockedCount() > 0);
    }

    /**
     * Makes a message keep its key as a dead letter, whatever {@code x-order-on-dead} says. The message is recorded
     * as its own dead copy, so that the request survives a restart and ends when the message leaves the queue.
     */
    public void holdWhenDead(Queue queue, QueuedMessage queued) {
        long address = queued.entry().address();
        if (queued.entry().isKeyed() && !locks.deadCopiesIn(queue.id()).containsKey(address)) {
            locks.setDeadCopy(queue.id(), address, keyOf(queue, queued), true);
        }
    }

    /** For the dead letter of a message that a consumer has failed on. */
    public KeyClaim claimWhenDead(Queue queue, QueuedMessage queued) {
        return holdsWhenDead(queue, queued) ? new KeyClaim(KeyClaim.Kind.HOLDS, queue.id(), 0) : KeyClaim.NONE;
    }

    /** Call before a message that a consumer failed on is removed, once its dead letter has entered the targets. */
    public void deadLettered(Queue queue, QueuedMessage queued, List<Queue> targets, IndexEntry copy) {
        if (holdsWhenDead(queue, queued)) {
            // A dead letter that returns to the same queue would wait for itself.
            targets.stream()
                    .filter(target -> target != queue)
                    .forEach(target -> locks.setDeadCopy(target.id(), copy.address(), keyOf(queue, queued), true));
        }
    }

    /**
     * Call before a message moves to quarantine. Returns whether it keeps its key there, which it does unless
     * another message holds the key.
     */
    public boolean holdInQuarantine(Queue queue, QueuedMessage queued, Queue quarantine) {
        if (!queued.entry().isKeyed() || isBlocked(queue, queued)) {
            return false;
        }
        acquire(queue, queued);
        locks.setDeadCopy(quarantine.id(), queued.entry().address(), keyOf(queue, queued), true);
        return true;
    }

    /** Whether a message in this queue holds a key of another queue. */
    public boolean holdsKeys(Queue queue) {
        return !locks.deadCopiesIn(queue.id()).isEmpty();
    }

    public KeyClaim claimWhenRedriven(Queue from, QueuedMessage letter, Queue target) {
        DeadCopy copy = locks.deadCopiesIn(from.id()).get(letter.entry().address());
        return copy == null || copy.key().queueId() != target.id()
                ? KeyClaim.NONE
                : new KeyClaim(KeyClaim.Kind.RESUMES, copy.queueId(), copy.sentFromAddress());
    }

    /** Call once a redriven copy is back in its queue. If the dead letter held its key, the copy goes first. */
    public void redriven(Queue from, QueuedMessage letter, Queue target, QueuedMessage entered) {
        KeyClaim claim = claimWhenRedriven(from, letter, target);
        if (claim.kind() == KeyClaim.Kind.RESUMES) {
            forgetDeadCopies(letter.entry().address());
            if (entered.offset() >= 0) {
                takeOverKey(target, entered, claim);
            }
        }
    }

    /** Call once a message from another shard is in its queue. */
    public void arrived(Queue queue, QueuedMessage entered, KeyClaim claim) {
        if (claim.kind() == KeyClaim.Kind.HOLDS) {
            OrderKey key = new OrderKey(claim.queueId(), entered.entry().orderKey());
            locks.setDeadCopy(
                    queue.id(), entered.entry().address(), new DeadCopy(key, queue.id(), claim.address()), true);
        } else if (claim.kind() == KeyClaim.Kind.RESUMES
                && locks.deadCopiesIn(claim.queueId()).containsKey(claim.address())) {
            takeOverKey(queue, entered, claim);
        }
    }

    /** Ends the hold of the dead copy with this address, or of its stand-in. */
    public void removeDeadCopy(long queueId, long address) {
        DeadCopy copy = locks.deadCopiesIn(queueId).get(address);
        if (copy == null) {
            return;
        }
        locks.setDeadCopy(queueId, address, copy, false);
        // A move may have brought a dead copy and its stand-in together.
        Optional.ofNullable(locks.deadCopiesIn(copy.queueId()).get(copy.sentFromAddress()))
                .ifPresent(standIn -> locks.setDeadCopy(copy.queueId(), copy.sentFromAddress(), standIn, false));
        Queue origin = context.queues.find(copy.key().queueId());
        if (origin != null && !origin.isLocal()) {
            context.outbox.send(origin.shard(), new ShardNotice.DeadCopyGone(copy.queueId(), copy.sentFromAddress()));
        } else {
            releaseUnlessDead(copy.key());
        }
    }

    private boolean holdsWhenDead(Queue queue, QueuedMessage queued) {
        DeadCopy asked = locks.deadCopiesIn(queue.id()).get(queued.entry().address());
        return queued.entry().isKeyed()
                && (queue.settings().deadBlocksKey()
                        || (asked != null && asked.key().equals(keyOf(queue, queued))));
    }

    private void takeOverKey(Queue queue, QueuedMessage entered, KeyClaim claim) {
        forgetDeadCopies(claim.address());
        locks.setHolder(keyOf(queue, entered), entered.offset());
        expiry.moveOrExpire(queue, entered, DeliveryState.REQUEUED, new MoveReason(MoveCause.RESUMED));
    }

    /** The key stays locked. */
    private void forgetDeadCopies(long address) {
        for (long queueId : locks.queuesWithDeadCopy(address)) {
            locks.setDeadCopy(
                    queueId,
                    address,
                    Objects.requireNonNull(locks.deadCopiesIn(queueId).get(address)),
                    false);
        }
    }

    /** The earlier engine may have stopped in the middle of a purge or a deletion, or before handing on a free key. */
    private void resume(long queueId) {
        context.startup.forEach(() -> keysIn(queueId), this::releaseIfStale);
        if (context.queues.find(queueId) == null) {
            context.startup.repeat(() -> removeFirstDeadCopy(queueId));
        }
    }

    private void onRemoval(Queue queue, QueuedMessage queued) {
        if (!queued.entry().isKeyed()) {
            return;
        }
        OrderKey key = keyOf(queue, queued);
        if (locks.holder(key) == queued.offset()) {
            releaseUnlessDead(key);
        }
        removeDeadCopy(queue.id(), queued.entry().address());
    }

    /** Only messages that are unacked or being dead-lettered can be left in the queue. */
    private void onPurgeOrDeletion(Queue queue) {
        forgetWaiting(queue);
        context.jobs.forEach(queue.host(), keysIn(queue.id()), this::releaseIfStale);
        if (holdsKeys(queue)) {
            long formerId = queue.isDeleted() ? queue.id() : detachPurged(queue);
            context.jobs.run(queue.host(), () -> removeFirstDeadCopy(formerId));
        }
    }

    private void forgetWaiting(Queue queue) {
        oldestBlocked.clear(queue);
        awaitingHolder.clear(queue.id());
        awaitingDisk.clear(queue.id());
    }

    /**
     * Moves the purged dead copies to an id of no queue, where a restart can tell them from those that arrive later.
     * Returns that id.
     */
    private long detachPurged(Queue queue) {
        long detachedId = locks.detachDeadCopies(queue.id());
        List<QueuedMessage> survivors = new ArrayList<>(queue.unacked());
        survivors.addAll(queue.deadLettering().keySet());
        for (QueuedMessage survivor : survivors) {
            long address = survivor.entry().address();
            DeadCopy copy = locks.deadCopiesIn(detachedId).get(address);
            if (copy != null) {
                locks.setDeadCopy(queue.id(), address, copy, true);
                locks.setDeadCopy(detachedId, address, copy, false);
            }
        }
        return detachedId;
    }

    /** Drops a key's lock and list if their messages are removed. A list with newer messages skips them later. */
    void releaseIfStale(OrderKey key) {
        Queue queue = context.queues.find(key.queueId());
        long waiting = blocked.size(key.queueId(), key.hash());
        if (waiting > 0 && (queue == null || queue.blockedCount() == 0)) {
            blocked.advance(key.queueId(), key.hash(), waiting);
        }
        long holder = locks.holder(key);
        if (holder == OrderKeyLocks.FREE) {
            scheduleUnblock(key);
        } else if (queue == null || (holder != OrderKeyLocks.ON_FORMER_SHARD && !hasKeyedMessage(queue, holder))) {
            releaseUnlessDead(key);
        }
    }

    /** Keyed messages are all in the lowest priority level. */
    private boolean hasKeyedMessage(Queue queue, long offset) {
        for (PriorityLevel level : queue.levels()) {
            if (level.priority() == 0 && (level.isUnacked(offset) || level.isQueued(offset))) {
                return true;
            }
        }
        context.budget.spend(queue.deadLettering().size());
        return queue.deadLettering().keySet().stream()
                .anyMatch(queued -> queued.priority() == 0 && queued.offset() == offset);
    }

    /** The keys that are locked or have a waiting list. A key that has both comes twice. */
    Iterator<OrderKey> keysIn(long queueId) {
        return Arrays.stream(concat(locks.heldIn(queueId), blocked.keys(queueId)))
                .mapToObj(hash -> new OrderKey(queueId, hash))
                .iterator();
    }

    private static long[] concat(Set<Long> some, Set<Long> others) {
        return Stream.concat(some.stream(), others.stream())
                .mapToLong(Long::longValue)
                .toArray();
    }

    /** Returns false if there was none. */
    private boolean removeFirstDeadCopy(long queueId) {
        Iterator<Long> addresses = locks.deadCopiesIn(queueId).keySet().iterator();
        boolean hasAny = addresses.hasNext();
        if (hasAny) {
            removeDeadCopy(queueId, addresses.next());
        }
        return hasAny;
    }

    private void releaseUnlessDead(OrderKey key) {
        if (!locks.hasDeadCopy(key)) {
            locks.setHolder(key, OrderKeyLocks.FREE);
            scheduleUnblock(key);
        }
    }

    private void scheduleUnblock(OrderKey key) {
        Queue queue = context.queues.find(key.queueId());
        if (queue == null || !queue.isLocal()) {
            return;
        }
        awaitingDisk.remove(key);
        if (locks.holder(key) == OrderKeyLocks.FREE && blocked.exists(key.queueId(), key.hash())) {
            awaitingHolder.add(key);
        }
        context.runnableQueues.wake(queue);
    }

    private static OrderKey keyOf(Queue queue, QueuedMessage queued) {
        return new OrderKey(queue.id(), queued.entry().orderKey());
    }
}

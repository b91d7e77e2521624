package dev.waypost.engine.feature.order;

import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.shard.Envelope;
import dev.waypost.engine.api.shard.KeyClaim;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.storage.MoveNotice;
import dev.waypost.engine.storage.PagedLists;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;

/** Takes the locks on order keys along when a queue moves: those of its own keys, and those that its dead letters hold. */
public record KeyHandOver(
        EngineContext context, OrderKeyLocks locks, PagedLists<QueuedMessage> blocked, KeyOrdering keys) {
    /** What goes with a message of the source, if that is a dead copy. */
    public KeyClaim claimOf(Queue queue, QueuedMessage queued) {
        DeadCopy copy = locks.deadCopiesIn(queue.id()).get(queued.entry().address());
        return copy == null
                ? KeyClaim.NONE
                : new KeyClaim(KeyClaim.Kind.HOLDS, copy.key().queueId(), copy.sentFromAddress());
    }

    public boolean holdsKey(Queue queue, QueuedMessage queued) {
        return queued.entry().isKeyed()
                && locks.holder(queue.id(), queued.entry().orderKey()) == queued.offset();
    }

    /** At the fence: the queue's keys that dead letters hold, and then those of its deliveries. Drops the stand-ins. */
    public List<MoveNotice.LockedKey> lockedElsewhere(Queue queue) {
        List<MoveNotice.LockedKey> locked = new ArrayList<>();
        for (long queueId : List.copyOf(locks.queueIds())) {
            Queue holder = context.queues.find(queueId);
            new LinkedHashMap<>(queueId == queue.id() ? Map.<Long, DeadCopy>of() : locks.deadCopiesIn(queueId))
                    .forEach((address, copy) -> {
                        // Anything else has a stand-in too, or is only a copy for the move of its own queue.
                        if (copy.key().queueId() == queue.id() && address == copy.sentFromAddress()) {
                            locked.add(new MoveNotice.LockedKey(copy.key().hash(), copy.queueId(), address));
                            if (holder != null && !holder.isLocal() && !isOfDelivery(holder, address)) {
                                locks.setDeadCopy(queueId, address, copy, false);
                            }
                        }
                    });
        }
        queue.unacked().stream()
                .filter(queued -> holdsKey(queue, queued))
                .forEach(queued ->
                        locked.add(new MoveNotice.LockedKey(queued.entry().orderKey(), 0, 0)));
        return locked;
    }

    /** On the source, once a message has been handed over. */
    public void sent(Queue queue, QueuedMessage queued) {
        if (holdsKey(queue, queued)) {
            locks.setHolder(new OrderKey(queue.id(), queued.entry().orderKey()), OrderKeyLocks.FREE);
        }
        forgetDeadCopy(queue, queued.entry().address());
    }

    /** Its record stays as a stand-in if the key is on this shard. */
    private void forgetDeadCopy(Queue queue, long address) {
        DeadCopy copy = locks.deadCopiesIn(queue.id()).get(address);
        Queue origin = copy == null ? null : context.queues.find(copy.key().queueId());
        if (copy != null && (origin == null || !origin.isLocal() || address != copy.sentFromAddress())) {
            locks.setDeadCopy(queue.id(), address, copy, false);
        }
    }

    /** On the source, once all but the deliveries have been sent. */
    public void sentAll(Queue queue) {
        Set<Long> delivered =
                queue.unacked().stream().map(queued -> queued.entry().address()).collect(Collectors.toSet());
        List.copyOf(locks.deadCopiesIn(queue.id()).keySet()).stream()
                .filter(address -> !delivered.contains(address))
                .forEach(address -> forgetDeadCopy(queue, address));
        Set<Long> held = queue.unacked().stream()
                .filter(queued -> holdsKey(queue, queued))
                .map(queued -> queued.entry().orderKey())
                .collect(Collectors.toSet());
        List.copyOf(locks.heldIn(queue.id())).stream()
                .filter(hash -> !held.contains(hash))
                .forEach(hash -> locks.setHolder(new OrderKey(queue.id(), hash), OrderKeyLocks.FREE));
        blocked.dropAll(queue.id());
    }

    /** The rest is for the target. */
    public void lock(Queue queue, MoveNotice.LockedKey locked) {
        OrderKey key = new OrderKey(queue.id(), locked.hash());
        long address = locked.deadCopyAddress();
        if (address != 0 && !locks.deadCopiesIn(locked.deadQueueId()).containsKey(address)) {
            locks.setDeadCopy(locked.deadQueueId(), address, key, true);
        }
        locks.setHolder(key, address == 0 ? OrderKeyLocks.ON_FORMER_SHARD : OrderKeyLocks.NO_MESSAGE);
    }

    public void release(Queue queue, long hash) {
        OrderKey key = new OrderKey(queue.id(), hash);
        if (locks.holder(key) == OrderKeyLocks.ON_FORMER_SHARD) {
            locks.setHolder(key, OrderKeyLocks.NO_MESSAGE);
            keys.releaseIfStale(key);
        }
    }

    /** For when the source has nothing left. A restart may have kept it from releasing some keys. */
    public void releaseAll(Queue queue) {
        context.jobs.forEach(
                queue.host(), List.copyOf(locks.heldIn(queue.id())).iterator(), hash -> release(queue, hash));
    }

    public void takeOver(Queue queue, QueuedMessage queued, Envelope envelope) {
        keys.arrived(queue, queued, envelope.claim());
        if (envelope.holdsKey()) {
            locks.setHolder(new OrderKey(queue.id(), queued.entry().orderKey()), queued.offset());
        }
    }

    /** Drops the records of the dead copies that have been copied here and are no longer in the source's index. */
    public void dropCopies(Queue queue, LongPredicate sentFrom, long maxCount) {
        List<Map.Entry<Long, DeadCopy>> dropped = locks.deadCopiesIn(queue.id()).entrySet().stream()
                .filter(record -> record.getKey() != record.getValue().sentFromAddress()
                        && sentFrom.test(record.getValue().sentFromAddress()))
                .limit(maxCount)
                .map(record -> Map.entry(record.getKey(), record.getValue()))
                .toList();
        for (Map.Entry<Long, DeadCopy> record : dropped) {
            locks.setDeadCopy(queue.id(), record.getKey(), record.getValue(), false);
            keys.releaseIfStale(record.getValue().key());
        }
    }

    /** Once the queue is served here: hands on the keys that are free. */
    public void resume(Queue queue) {
        context.jobs.forEach(queue.host(), keys.keysIn(queue.id()), keys::releaseIfStale);
    }

    private static boolean isOfDelivery(Queue queue, long address) {
        return queue.unacked().stream().anyMatch(queued -> queued.entry().address() == address);
    }
}

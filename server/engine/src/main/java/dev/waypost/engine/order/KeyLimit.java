package dev.waypost.engine.order;

import dev.waypost.engine.clock.Deadlines;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.queue.Agenda;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Queues;

/**
 * Limits the locked order keys by count and by memory. Every change of a lock goes through here, so that its memory
 * is counted. At a limit, a message with a new key waits until another key is released. A queue can always lock one
 * key, so it never stops for lack of memory.
 */
public final class KeyLimit {
    /** Includes the list of the messages that wait for the key. */
    private static final int KEY_BYTES = 450;

    private static final int DEAD_COPY_BYTES = 170;
    /** However many keys other queues hold, {@code max-order-keys} lets a queue hold this many. */
    private static final int ALWAYS_ALLOWED = 2000;
    /** A queue at the limit polls, since it is not told when other queues release keys. */
    private static final long RECHECK_MILLIS = 1000;

    private final KeyHolds holds;
    private final Queues queues;
    private final Agenda agenda;
    private final Schedule schedule;
    private final int maxHeldKeys;
    private final Deadlines<Queue> rechecks;

    public KeyLimit(KeyHolds holds, Queues queues, Agenda agenda, Schedule schedule, int maxHeldKeys) {
        this.holds = holds;
        this.queues = queues;
        this.agenda = agenda;
        this.schedule = schedule;
        this.maxHeldKeys = maxHeldKeys;
        this.rechecks = schedule.deadlines(this::recheck);
        queues.all().forEach(queue -> queue.memory().add(bytesIn(queue.id())));
        queues.onDeletion(queue -> {
            queue.memory().add(-bytesIn(queue.id()));
            rechecks.clear(queue);
        });
    }

    /** If false, the queue is woken again later. */
    boolean allowsAnotherKey(Queue queue) {
        boolean allows =
                (holds.heldCount() < maxHeldKeys || holds.heldCount(queue.id()) < ALWAYS_ALLOWED) && hasMemory(queue);
        if (!allows) {
            rechecks.bringForward(queue, schedule.after(RECHECK_MILLIS));
        }
        return allows;
    }

    void setHolder(QueueKey key, long offset) {
        long before = bytesIn(key.queueId());
        holds.setHolder(key, offset);
        charge(key.queueId(), before);
    }

    void noteDeadCopy(long queueId, long address, QueueKey key, boolean exists) {
        long before = bytesIn(queueId);
        holds.noteDeadCopy(queueId, address, key, exists);
        charge(queueId, before);
    }

    /** A queue must leave as much memory free as its keys take, so that some is always left for other queues. */
    private boolean hasMemory(Queue queue) {
        return queue.memory().hasRoom((long) holds.heldCount(queue.id()) * KEY_BYTES);
    }

    private void recheck(Queue queue) {
        if (!hasMemory(queue)) {
            queue.memory().reportFull("hold another order key in " + queue.resource());
        }
        agenda.touch(queue);
    }

    private void charge(long queueId, long bytesBefore) {
        long growth = bytesIn(queueId) - bytesBefore;
        Queue queue = growth == 0 ? null : queues.find(queueId);
        if (queue != null) {
            queue.memory().add(growth);
        }
    }

    /** The first key is part of the queue's own memory. */
    private long bytesIn(long queueId) {
        return Math.max(0, holds.heldCount(queueId) - 1L) * KEY_BYTES
                + (long) holds.deadCopiesIn(queueId).size() * DEAD_COPY_BYTES;
    }
}

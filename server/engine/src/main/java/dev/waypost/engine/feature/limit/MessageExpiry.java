package dev.waypost.engine.feature.limit;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.fact.DeliveryState;
import dev.waypost.engine.api.fact.MoveCause;
import dev.waypost.engine.api.fact.MoveReason;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.queue.PriorityLevel;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.queue.RunnableQueues;
import dev.waypost.engine.runtime.DeadlineQueue;
import dev.waypost.engine.runtime.EngineClock;
import dev.waypost.engine.storage.MessageTimer;
import dev.waypost.engine.storage.PagedLists;
import dev.waypost.engine.storage.TimingWheels;
import dev.waypost.store.index.IndexEntry;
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
public final class MessageExpiry {
    /** Messages that wait to be dead-lettered are on the heap, so a queue stops expiring while it has this many. */
    public static final int MAX_DEAD_LETTERING = 1024;

    private static final long ONLY_LIST = 0;

    private final QueueRegistry queues;
    private final RunnableQueues runnableQueues;
    private final EngineClock clock;
    private final ExpiryTimes expiryTimes;
    private final DeadlineQueue<Queue> nextAtHead;
    private final TimingWheels timers;
    private final PagedLists<QueuedMessage> due;
    /** The queues to wake once a timing wheel has caught up, by wheel id. */
    private final Map<Long, Set<Queue>> awaitingTimers = new HashMap<>();

    private long latestFiredMillis;

    /**
     * Resumes the stored timers, and the lists of messages that are due.
     *
     * @param startAddress where the journal ended when this engine started
     */
    public MessageExpiry(
            EngineContext context, PagedLists<MessageTimer> buckets, PagedLists<QueuedMessage> due, long startAddress) {
        this.queues = context.queues;
        this.runnableQueues = context.runnableQueues;
        this.clock = context.clock;
        this.expiryTimes = new ExpiryTimes(context, startAddress);
        this.nextAtHead = clock.deadlines(runnableQueues::wake);
        this.timers = new TimingWheels(buckets, clock, (wheelId, timer) -> fire(timer));
        this.due = due;
        context.enqueuer.beforeEachEnqueue(this::beforeEnqueue);
        timers.afterEachRun(this::wakeIfCaughtUp);
        due.whenLoaded(
                (queueId, list) -> Optional.ofNullable(queues.find(queueId)).ifPresent(runnableQueues::wake));
        queues.onPurge(queue -> due.dropAll(queue.id()));
        queues.onDeletion(queue -> due.dropAll(queue.id()));
        queues.moving().onClearing(queue -> due.dropAll(queue.id()));
        queues.onDeletion(nextAtHead::clear);
    }

    /** Call just before a message enters a queue. */
    public void beforeEnqueue(Queue queue, int priority, IndexEntry entry, boolean hasOwnTtl) {
        // If the policy is removed, the messages ahead stop expiring, and this message still has to expire on time.
        if ((hasOwnTtl && queue.hasPolicyTtl()) || queue.wouldExpireOutOfOrder(priority, entry)) {
            setTimer(queue, queue.atTail(priority, entry), entry.expiresAtMillis());
        }
    }

    /**
     * Requeues or parks a message, unless it is known to have expired.
     *
     * @return the message in its new state; null if it expired instead
     */
    public @Nullable QueuedMessage moveOrExpire(
            Queue queue, QueuedMessage queued, DeliveryState to, MoveReason reason) {
        runnableQueues.wake(queue);
        IndexEntry entry = queued.entry();
        if (isCertainlyExpired(queue, entry)) {
            queues.deadLetter(queue, queued, MoveCause.EXPIRED);
            return null;
        }
        QueuedMessage moved = entry.expires() ? queued.withExpiryTimer() : queued;
        if (entry.expiresAtMillis() <= clock.nowMillis()) {
            due.append(queue.id(), ONLY_LIST, moved, false);
        } else if (entry.expires() && !hasPendingTimer(queued)) {
            setTimer(queue, moved, entry.expiresAtMillis());
        }
        queues.move(queue, moved, to, reason);
        return moved;
    }

    /** Whether the head has expired. With a TTL of 0 it may still go to a consumer that is already waiting. */
    public boolean isTooLateToDeliver(Queue queue, QueuedMessage head) {
        long earliestMillis = clock.nowMillis() + (head.hasExpiryTimer() ? 1 : 0);
        return head.entry().expiresAtMillis() < earliestMillis && expiryTimes.ofHead(queue, head) < earliestMillis;
    }

    /** Handles one message that is due. If there is none, arranges to wake the queue when its next head expires. */
    public boolean expireOne(Queue queue) {
        if (due.elementCount() > 0 && expireFirstDue(queue)) {
            return true;
        }
        for (PriorityLevel level : queue.levels()) {
            if (expireIfDue(queue, level.firstRequeued()) || expireIfDue(queue, level.expiringHead())) {
                return true;
            }
        }
        return false;
    }

    /** Whether the queue may still hold an expired message, as after a restart. If so, it is woken again. */
    boolean mayHoldExpiredMessages(Queue queue) {
        if (due.exists(queue.id(), ONLY_LIST)) {
            return true;
        }
        for (PriorityLevel level : queue.levels()) {
            if (level.isExpiringHeadLoading()
                    || isOverdue(queue, level.expiringHead())
                    || isOverdue(queue, level.firstRequeued())) {
                return true;
            }
        }
        long wheelId = TimingWheels.idOf(queue.host());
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
                || queue.levels().stream()
                        .anyMatch(level -> level.expiringHead() != null
                                || level.requeued().stream().anyMatch(QueuedMessage::hasExpiryTimer));
    }

    private boolean isOverdue(Queue queue, @Nullable QueuedMessage head) {
        return head != null && expiryTimes.ofHead(queue, head) < clock.nowMillis();
    }

    private boolean isCertainlyExpired(Queue queue, IndexEntry entry) {
        return entry.expiresAtMillis() <= clock.nowMillis()
                && expiryTimes.upperBound(queue, entry) <= clock.nowMillis();
    }

    private void wakeIfCaughtUp() {
        for (long wheelId : List.copyOf(awaitingTimers.keySet())) {
            if (!timers.isBehind(wheelId)) {
                requireNonNull(awaitingTimers.remove(wheelId)).forEach(runnableQueues::wake);
            }
        }
    }

    private boolean expireIfDue(Queue queue, @Nullable QueuedMessage head) {
        long atMillis = head == null ? IndexEntry.NEVER : expiryTimes.ofHead(queue, head);
        if (head == null || atMillis == IndexEntry.NEVER || atMillis == ExpiryTimes.UNKNOWN) {
            return false;
        }
        if (atMillis > clock.nowMillis()) {
            nextAtHead.bringForward(queue, atMillis);
            return false;
        }
        queues.deadLetter(queue, head, MoveCause.EXPIRED);
        return true;
    }

    /** Expires the first message in the queue's due list, or gives it a new timer if its TTL has been raised. */
    private boolean expireFirstDue(Queue queue) {
        QueuedMessage queued = due.peek(queue.id(), ONLY_LIST);
        if (queued == null) {
            return false;
        }
        long atMillis = queue.isQueued(queued)
                ? expiryTimes.of(queue, queued.entry(), () -> upcomingDue(queue))
                : IndexEntry.NEVER;
        if (atMillis == ExpiryTimes.UNKNOWN) {
            return false;
        }
        due.advance(queue.id(), ONLY_LIST, 1);
        if (atMillis <= clock.nowMillis()) {
            queues.deadLetter(queue, queued, MoveCause.EXPIRED);
        } else if (atMillis != IndexEntry.NEVER) {
            setTimer(queue, queued, atMillis);
        }
        return true;
    }

    private Stream<IndexEntry> upcomingDue(Queue queue) {
        return due.upcoming(queue.id(), ONLY_LIST).filter(queue::isQueued).map(QueuedMessage::entry);
    }

    /** The message's timer may have fired while it was unacked, before the clock was set back. */
    private boolean hasPendingTimer(QueuedMessage queued) {
        return queued.hasExpiryTimer() && queued.entry().expiresAtMillis() > latestFiredMillis;
    }

    private void setTimer(Queue queue, QueuedMessage queued, long atMillis) {
        timers.set(TimingWheels.idOf(queue.host()), new MessageTimer(atMillis, queue.id(), queued), false);
    }

    /** An unacked message does not expire now, but when it is requeued. */
    private boolean fire(MessageTimer timer) {
        latestFiredMillis = Math.max(latestFiredMillis, timer.dueAtMillis());
        Queue queue = queues.find(timer.queueId());
        if (queue == null || !queue.isQueued(timer.queued())) {
            return true;
        }
        if (queue.isLocal()
                && queue.deadLettering().size() < MAX_DEAD_LETTERING
                && !due.exists(queue.id(), ONLY_LIST)
                && isCertainlyExpired(queue, timer.entry())) {
            queues.deadLetter(queue, timer.queued(), MoveCause.EXPIRED);
        } else {
            due.append(queue.id(), ONLY_LIST, timer.queued(), false);
        }
        runnableQueues.wake(queue);
        return true;
    }
}

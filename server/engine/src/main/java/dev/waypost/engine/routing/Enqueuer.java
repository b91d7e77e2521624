package dev.waypost.engine.routing;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.message.IdHash;
import dev.waypost.engine.api.shard.KeyClaim;
import dev.waypost.engine.api.view.Counter;
import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.queue.TtlRaises;
import dev.waypost.engine.runtime.EngineClock;
import dev.waypost.engine.runtime.HistoryRecorder;
import dev.waypost.engine.storage.MessageStore;
import dev.waypost.engine.storage.Outbox;
import dev.waypost.store.index.IndexEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The way into a queue, for clients' publishes and for the messages that the broker itself passes on. It applies
 * de-duplication, the TTL and the priority.
 */
public final class Enqueuer {
    private final Topology topology;
    private final MessageStore messageStore;
    private final QueueRegistry queues;

    private final EngineClock clock;
    private final HistoryRecorder history;
    private final Outbox outbox;
    private @Nullable DuplicateFilter duplicates;
    private @Nullable ExpiryListener expiry;

    public Enqueuer(
            Topology topology,
            MessageStore messageStore,
            QueueRegistry queues,
            EngineClock clock,
            HistoryRecorder history,
            Outbox outbox) {
        this.topology = topology;
        this.messageStore = messageStore;
        this.queues = queues;

        this.clock = clock;
        this.history = history;
        this.outbox = outbox;
    }

    public void filterDuplicatesWith(DuplicateFilter filter) {
        duplicates = filter;
    }

    public void beforeEachEnqueue(ExpiryListener listener) {
        expiry = listener;
    }

    /**
     * The message's TTL starts now, and is the smaller of its own and the queue's.
     *
     * @return null if the message is a duplicate or the queue is deleted; it is then not enqueued. A message that is
     *     forwarded to another shard has no offset
     */
    public @Nullable QueuedMessage enqueue(Queue queue, IncomingMessage incoming) {
        if (queue.isDeleted()) {
            return null;
        }
        if (!queue.isLocal() || queue.place().isArriving()) {
            outbox.enqueue(
                    queue,
                    incoming.entry(),
                    incoming.priority(),
                    incoming.ttlMillis(),
                    incoming.id() != null,
                    incoming.claim());
            return new QueuedMessage(0, -1, incoming.entry());
        }
        return enqueueHere(queue, incoming);
    }

    /** The same for a queue that is known to be on this shard. */
    public @Nullable QueuedMessage enqueueHere(Queue queue, IncomingMessage incoming) {
        if (requireNonNull(duplicates).isDuplicate(queue, incoming.id())) {
            recordNotEnqueued(queue, incoming.entry(), Counter.DUPLICATE);
            return null;
        }
        QueueSettings settings = queue.settings();
        long ttl = Math.min(incoming.ttlMillis(), settings.messageTtlMillis());
        IndexEntry entry = incoming.entry().withTimes(clock.nowMillis(), TtlRaises.expiryOf(clock.nowMillis(), ttl));
        // All messages of an order key have to be in one priority level to stay in order.
        int priority = entry.isKeyed() ? 0 : levelFor(queue, incoming.priority());
        duplicates.remember(queue, incoming.id());
        if (!queue.ttlRaises().isEmpty() && queue.isEmpty()) {
            queues.clearTtlRaises(queue);
        }
        requireNonNull(expiry).beforeEnqueue(queue, priority, entry, incoming.ttlMillis() != QueueSettings.NONE);
        return queues.enqueue(queue, priority, entry);
    }

    /** Enqueues a message that may have been dead-lettered, marked in the queues where it counts as a dead letter. */
    public List<QueuedMessage> enqueueAll(
            List<Queue> targets, IncomingMessage incoming, Predicate<Queue> isDeadLetterIn) {
        List<QueuedMessage> enqueued = new ArrayList<>(targets.size());
        for (Queue target : targets) {
            QueuedMessage queued = enqueue(target, isDeadLetterIn.test(target) ? incoming.asDeadLetter() : incoming);
            if (queued != null) {
                enqueued.add(queued);
            }
        }
        return enqueued;
    }

    /**
     * Stores a copy once, records in history where it came from, and enqueues it. A copy is never a duplicate.
     *
     * @param targets at least one queue, all of one virtual host, and none deleted
     * @return the copy as it stands in the first of them
     */
    public QueuedMessage enqueueCopy(MessageCopy copy, List<Queue> targets) {
        return enqueueCopy(copy, targets, KeyClaim.NONE);
    }

    /** The claim goes along to the targets on other shards. */
    public QueuedMessage enqueueCopy(MessageCopy copy, List<Queue> targets, KeyClaim claim) {
        long hostId = topology.host(targets.get(0).host()).id();
        Predicate<Queue> isDeadLetterIn = copy.isDeadLetterIn();
        IndexEntry stored = messageStore.appendCopy(hostId, copy.message(), isDeadLetterIn != null, copy.by());
        IncomingMessage incoming = new IncomingMessage(stored, copy.priority(), copy.ttlMillis(), null, claim);
        return enqueueAll(targets, incoming, isDeadLetterIn == null ? queue -> false : isDeadLetterIn)
                .get(0);
    }

    /** Refuses a publish whose priority needs new levels for which there is no memory. The queues are of one host. */
    public static void checkRoomForLevels(List<Queue> targets, int priority) {
        long newLevels = 0;
        for (int i = 0; priority != 0 && i < targets.size(); i++) {
            newLevels += needsLevel(targets.get(i), priority) ? 1 : 0;
        }
        if (newLevels > 0) {
            targets.get(0)
                    .memory()
                    .require(newLevels * Queue.LEVEL_BYTES, () -> "take messages of priority " + priority);
        }
    }

    /** Records in history and in the queue's counters that the queue did not take a message. */
    public void recordNotEnqueued(Queue queue, IndexEntry stored, Counter why) {
        queue.counters().increment(why);
        history.note(new HistoryNote.NotEnqueued(stored.address(), queue.id(), why == Counter.DUPLICATE));
    }

    /** A confirmed message cannot be refused, so without memory for a new level it takes the next lower level. */
    private static int levelFor(Queue queue, int priority) {
        int level = queue.settings().priorities().levelFor(priority);
        if (level == 0 || !needsLevel(queue, priority) || queue.memory().hasRoom(Queue.LEVEL_BYTES)) {
            return level;
        }
        queue.memory().reportFull("keep priority %d apart in %s".formatted(level, queue.resource()));
        return queue.existingLevelUpTo(level);
    }

    private static boolean needsLevel(Queue queue, int priority) {
        int level = queue.settings().priorities().levelFor(priority);
        return queue.existingLevelUpTo(level) != level;
    }

    /** Implemented by {@code feature.dedup}. */
    public interface DuplicateFilter {
        boolean isDuplicate(Queue queue, @Nullable IdHash id);

        void remember(Queue queue, @Nullable IdHash id);
    }

    /** Implemented by {@code feature.limit}, which may have to set a timer for the message. */
    public interface ExpiryListener {
        void beforeEnqueue(Queue queue, int priority, IndexEntry entry, boolean hasOwnTtl);
    }
}

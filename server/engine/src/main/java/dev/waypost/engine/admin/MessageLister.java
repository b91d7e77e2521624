package dev.waypost.engine.admin;

import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.view.BlockedKey;
import dev.waypost.engine.api.view.ListedMessage;
import dev.waypost.engine.api.view.MessageListing;
import dev.waypost.engine.feature.order.OrderKeyLocks;
import dev.waypost.engine.feature.twophase.PreparedTransaction;
import dev.waypost.engine.feature.twophase.PreparedTransactionRegistry;
import dev.waypost.engine.queue.CompressedLongSet;
import dev.waypost.engine.queue.PriorityLevel;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.runtime.JobScheduler;
import dev.waypost.engine.storage.MessageTimer;
import dev.waypost.engine.storage.PagedLists;
import dev.waypost.store.index.IndexListing;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes listings of live messages. It runs on the engine's thread, and reads no index page. */
public final class MessageLister {
    private final OrderKeyLocks keyLocks;
    private final PagedLists<QueuedMessage> blockedByKey;
    private final PagedLists<QueuedMessage> retriesDue;
    private final PagedLists<MessageTimer> retryTimers;
    private final PagedLists<MessageTimer> delayTimers;
    private final PreparedTransactionRegistry preparedTransactions;

    public MessageLister(
            OrderKeyLocks keyLocks,
            PagedLists<QueuedMessage> blockedByKey,
            PagedLists<QueuedMessage> retriesDue,
            PagedLists<MessageTimer> retryTimers,
            PagedLists<MessageTimer> delayTimers,
            PreparedTransactionRegistry preparedTransactions) {
        this.keyLocks = keyLocks;
        this.blockedByKey = blockedByKey;
        this.retriesDue = retriesDue;
        this.retryTimers = retryTimers;
        this.delayTimers = delayTimers;
        this.preparedTransactions = preparedTransactions;
    }

    /** The messages of these queues that have these statuses. Delayed and prepared messages are those of all hosts. */
    public MessageListing list(List<Queue> queues, Set<ListedMessage.Status> statuses) {
        List<MessageListing.Section> sections = new ArrayList<>();
        Map<LevelId, CompressedLongSet> retrying = new HashMap<>();
        queues.forEach(queue -> addQueue(sections, retrying, queue, statuses));
        addShared(sections, retrying, statuses);
        return new MessageListing(sections);
    }

    /**
     * Lists any number of queues of one host over several turns. Each queue is listed as it was in its own turn.
     *
     * @return the listing, which is complete once the request has been answered
     */
    Supplier<MessageListing> listInTurns(
            String host, List<Queue> queues, Set<ListedMessage.Status> statuses, JobScheduler jobs) {
        List<MessageListing.Section> sections = new ArrayList<>();
        Map<LevelId, CompressedLongSet> retrying = new HashMap<>();
        jobs.forEach(host, queues.iterator(), queue -> addQueue(sections, retrying, queue, statuses));
        jobs.whenEnded(() -> addShared(sections, retrying, statuses));
        return () -> new MessageListing(sections);
    }

    private void addQueue(
            List<MessageListing.Section> sections,
            Map<LevelId, CompressedLongSet> retrying,
            Queue queue,
            Set<ListedMessage.Status> statuses) {
        add(
                sections,
                statuses,
                queue,
                ListedMessage.Status.DEAD_LETTERING,
                queue.deadLettering().keySet());
        add(sections, statuses, queue, ListedMessage.Status.UNACKED, queue.unacked());
        for (PriorityLevel level : queue.levels()) {
            add(sections, statuses, queue, ListedMessage.Status.READY, level.requeued());
            if (statuses.contains(ListedMessage.Status.RETRYING)
                    && level.parked().retrying().size() > 0) {
                retrying.put(
                        new LevelId(queue.id(), level.priority()),
                        level.parked().retrying().copy());
            }
            // Keyed messages are all in the lowest priority level.
            if (statuses.contains(ListedMessage.Status.BLOCKED)
                    && level.parked().blocked().size() > 0) {
                addBlocked(sections, queue.id(), level.parked().blocked().copy());
            }
            if (statuses.contains(ListedMessage.Status.READY) && level.hasIndexEntries()) {
                sections.add(readyIndexSection(queue.id(), level));
            }
        }
    }

    /** Adds the retrying, delayed and prepared messages, which are in lists that all queues share. */
    private void addShared(
            List<MessageListing.Section> sections,
            Map<LevelId, CompressedLongSet> retrying,
            Set<ListedMessage.Status> statuses) {
        addRetrying(sections, retrying);
        if (statuses.contains(ListedMessage.Status.DELAYED)) {
            delayTimers
                    .listings()
                    .forEach(bucket -> sections.add(
                            section(bucket, (offset, timer) -> listed(timer, ListedMessage.Status.DELAYED))));
        }
        if (statuses.contains(ListedMessage.Status.PREPARED) || statuses.contains(ListedMessage.Status.UNDECIDED)) {
            sections.add(preparedSection(statuses));
        }
    }

    /** The keys of a queue with the most messages waiting. */
    List<BlockedKey> mostBlockedKeys(Queue queue, int limit) {
        Comparator<Long> shortestFirst = Comparator.comparingLong(key -> blockedByKey.size(queue.id(), key));
        PriorityQueue<Long> longest = new PriorityQueue<>(shortestFirst);
        for (Long key : blockedByKey.keys(queue.id())) {
            if (longest.size() < limit) {
                longest.add(key);
            } else if (limit > 0 && shortestFirst.compare(key, longest.element()) > 0) {
                longest.remove();
                longest.add(key);
            }
        }
        return longest.stream()
                .sorted(shortestFirst.reversed())
                .map(key -> new BlockedKey(
                        blockedByKey.listing(queue.id(), key),
                        statusOf(queue.levels().get(queue.levels().size() - 1), keyLocks.holder(queue.id(), key))))
                .toList();
    }

    private static ListedMessage.@Nullable Status statusOf(PriorityLevel level, long holder) {
        if (level.isUnacked(holder)) {
            return ListedMessage.Status.UNACKED;
        }
        if (level.parked().retrying().contains(holder)) {
            return ListedMessage.Status.RETRYING;
        }
        return holder < 0 || level.isQueued(holder) ? ListedMessage.Status.READY : null;
    }

    private static void add(
            List<MessageListing.Section> sections,
            Set<ListedMessage.Status> statuses,
            Queue queue,
            ListedMessage.Status status,
            Collection<QueuedMessage> messages) {
        if (statuses.contains(status) && !messages.isEmpty()) {
            long queueId = queue.id();
            List<QueuedMessage> copy = List.copyOf(messages);
            sections.add((visitor, unreadable) -> copy.stream()
                    .sorted(Comparator.comparingLong(QueuedMessage::offset))
                    .allMatch(queued -> visitor.test(new ListedMessage(queueId, queued, status, 0))));
        }
    }

    private MessageListing.Section preparedSection(Set<ListedMessage.Status> statuses) {
        List<ListedMessage> listed = new ArrayList<>();
        for (PreparedTransaction open : preparedTransactions.all()) {
            for (int i = 0; i < open.messages().size(); i++) {
                ListedMessage.Status status =
                        i < open.copies().size() ? ListedMessage.Status.UNDECIDED : ListedMessage.Status.PREPARED;
                if (statuses.contains(status)) {
                    listed.add(new ListedMessage(
                            -1, new QueuedMessage(0, 0, open.messages().get(i).entry()), status, 0));
                }
            }
        }
        return (visitor, unreadable) -> listed.stream().allMatch(visitor);
    }

    private static MessageListing.Section readyIndexSection(long queueId, PriorityLevel level) {
        int priority = level.priority();
        CompressedLongSet holes = level.holes().copy();
        return section(
                level.listing(),
                (offset, entry) -> holes.contains(offset)
                        ? null
                        : new ListedMessage(
                                queueId, new QueuedMessage(priority, offset, entry), ListedMessage.Status.READY, 0));
    }

    // Lists and timers outlive a message that expires or is purged, so each is checked against the parked offsets.

    private void addBlocked(List<MessageListing.Section> sections, long queueId, CompressedLongSet parked) {
        for (long key : blockedByKey.keys(queueId)) {
            sections.add(section(
                    blockedByKey.listing(queueId, key),
                    (offset, queued) -> parked.contains(queued.offset())
                            ? new ListedMessage(queueId, queued, ListedMessage.Status.BLOCKED, 0)
                            : null));
        }
    }

    private void addRetrying(List<MessageListing.Section> sections, Map<LevelId, CompressedLongSet> parked) {
        if (parked.isEmpty()) {
            return;
        }
        Function<MessageTimer, @Nullable ListedMessage> ifParked = timer -> {
            CompressedLongSet offsets =
                    parked.get(new LevelId(timer.queueId(), timer.queued().priority()));
            return offsets != null && offsets.contains(timer.queued().offset())
                    ? listed(timer, ListedMessage.Status.RETRYING)
                    : null;
        };
        parked.keySet().stream()
                .map(LevelId::queueId)
                .distinct()
                .forEach(queueId -> retriesDue
                        .keys(queueId)
                        .forEach(key -> sections.add(section(
                                retriesDue.listing(queueId, key),
                                (offset, queued) -> ifParked.apply(new MessageTimer(0, queueId, queued))))));
        retryTimers
                .listings()
                .forEach(bucket -> sections.add(section(bucket, (offset, timer) -> ifParked.apply(timer))));
    }

    private static ListedMessage listed(MessageTimer timer, ListedMessage.Status status) {
        return new ListedMessage(timer.queueId(), timer.queued(), status, timer.dueAtMillis());
    }

    private static <E> MessageListing.Section section(IndexListing<E> listing, ElementMapper<E> elementMapper) {
        return (visitor, unreadable) -> listing.forEach(
                (offset, element) -> {
                    ListedMessage listed = elementMapper.read(offset, element);
                    return listed == null || visitor.test(listed);
                },
                unreadable);
    }

    private interface ElementMapper<E> {
        @Nullable
        ListedMessage read(long offset, E element);
    }

    private record LevelId(long queueId, int priority) {}
}

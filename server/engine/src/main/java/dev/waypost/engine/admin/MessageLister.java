package dev.waypost.engine.admin;

import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.view.BlockedKey;
import dev.waypost.engine.api.view.ListedMessage;
import dev.waypost.engine.api.view.ListedMessage.Status;
import dev.waypost.engine.api.view.MessageListing;
import dev.waypost.engine.api.view.MessageListing.Section;
import dev.waypost.engine.feature.order.OrderKeyLocks;
import dev.waypost.engine.feature.twophase.PreparedTransaction;
import dev.waypost.engine.feature.twophase.PreparedTransactionRegistry;
import dev.waypost.engine.queue.CompressedLongSet;
import dev.waypost.engine.queue.PriorityLevel;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.runtime.JobScheduler;
import dev.waypost.engine.storage.MessageTimer;
import dev.waypost.engine.storage.PagedLists;
import dev.waypost.store.index.IndexEntry;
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
public record MessageLister(
        OrderKeyLocks keyLocks,
        PagedLists<QueuedMessage> blockedByKey,
        PagedLists<QueuedMessage> retriesDue,
        PagedLists<MessageTimer> retryTimers,
        PagedLists<MessageTimer> delayTimers,
        PreparedTransactionRegistry preparedTransactions) {
    /** The messages of these queues that have these statuses. Delayed and prepared messages are those of all hosts. */
    public MessageListing list(List<Queue> queues, Set<Status> statuses) {
        Builder listing = new Builder(statuses);
        queues.forEach(listing::addQueue);
        listing.addShared();
        return listing.build();
    }

    /**
     * Lists any number of queues of one host over several turns. Each queue is listed as it was in its own turn.
     *
     * @return the listing, which is complete once the request has been answered
     */
    Supplier<MessageListing> listInTurns(String host, List<Queue> queues, Set<Status> statuses, JobScheduler jobs) {
        Builder listing = new Builder(statuses);
        jobs.forEach(host, queues.iterator(), listing::addQueue);
        jobs.whenEnded(listing::addShared);
        return listing::build;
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

    private static @Nullable Status statusOf(PriorityLevel level, long holder) {
        if (level.isUnacked(holder)) {
            return Status.UNACKED;
        }
        if (level.parked().retrying().contains(holder)) {
            return Status.RETRYING;
        }
        return holder < 0 || level.isQueued(holder) ? Status.READY : null;
    }

    private final class Builder {
        private final Set<Status> statuses;
        private final List<Section> sections = new ArrayList<>();
        private final Map<LevelId, CompressedLongSet> retrying = new HashMap<>();

        Builder(Set<Status> statuses) {
            this.statuses = statuses;
        }

        MessageListing build() {
            return new MessageListing(sections);
        }

        void addQueue(Queue queue) {
            add(queue.id(), Status.DEAD_LETTERING, queue.deadLettering().keySet());
            add(queue.id(), Status.UNACKED, queue.unacked());
            for (PriorityLevel level : queue.levels()) {
                add(queue.id(), Status.READY, level.requeued());
                CompressedLongSet waiting = level.parked().retrying();
                if (statuses.contains(Status.RETRYING) && waiting.size() > 0) {
                    retrying.put(new LevelId(queue.id(), level.priority()), waiting.copy());
                }
                // Keyed messages are all in the lowest priority level.
                CompressedLongSet blocked = level.parked().blocked();
                if (statuses.contains(Status.BLOCKED) && blocked.size() > 0) {
                    addBlocked(queue.id(), blocked.copy());
                }
                if (statuses.contains(Status.READY) && level.hasIndexEntries()) {
                    sections.add(readyIndexSection(queue.id(), level));
                }
            }
        }

        /** Adds the retrying, delayed and prepared messages, which are in lists that all queues share. */
        void addShared() {
            if (!retrying.isEmpty()) {
                addRetrying();
            }
            if (statuses.contains(Status.DELAYED)) {
                addTimers(delayTimers, timer -> listed(timer, Status.DELAYED));
            }
            if (statuses.contains(Status.PREPARED) || statuses.contains(Status.UNDECIDED)) {
                sections.add(preparedSection());
            }
        }

        private void add(long queueId, Status status, Collection<QueuedMessage> messages) {
            if (statuses.contains(status) && !messages.isEmpty()) {
                List<QueuedMessage> copy = List.copyOf(messages);
                sections.add((visitor, unreadable) -> copy.stream()
                        .sorted(Comparator.comparingLong(QueuedMessage::offset))
                        .allMatch(queued -> visitor.test(new ListedMessage(queueId, queued, status, 0))));
            }
        }

        private void addTimers(PagedLists<MessageTimer> timers, Function<MessageTimer, @Nullable ListedMessage> read) {
            timers.listings().forEach(bucket -> sections.add(section(bucket, (offset, timer) -> read.apply(timer))));
        }

        private Section preparedSection() {
            List<ListedMessage> listed = new ArrayList<>();
            for (PreparedTransaction open : preparedTransactions.all()) {
                for (int i = 0; i < open.messages().size(); i++) {
                    Status status = i < open.copies().size() ? Status.UNDECIDED : Status.PREPARED;
                    if (statuses.contains(status)) {
                        IndexEntry entry = open.messages().get(i).entry();
                        listed.add(new ListedMessage(-1, new QueuedMessage(0, 0, entry), status, 0));
                    }
                }
            }
            return (visitor, unreadable) -> listed.stream().allMatch(visitor);
        }

        // Lists and timers outlive a message that expires or is purged, so each is checked against the parked offsets.

        private void addBlocked(long queueId, CompressedLongSet parked) {
            for (long key : blockedByKey.keys(queueId)) {
                sections.add(section(
                        blockedByKey.listing(queueId, key),
                        (offset, queued) -> parked.contains(queued.offset())
                                ? new ListedMessage(queueId, queued, Status.BLOCKED, 0)
                                : null));
            }
        }

        private void addRetrying() {
            for (long queueId :
                    retrying.keySet().stream().map(LevelId::queueId).distinct().toList()) {
                for (long key : retriesDue.keys(queueId)) {
                    sections.add(section(
                            retriesDue.listing(queueId, key),
                            (offset, queued) -> ifRetrying(new MessageTimer(0, queueId, queued))));
                }
            }
            addTimers(retryTimers, this::ifRetrying);
        }

        private @Nullable ListedMessage ifRetrying(MessageTimer timer) {
            QueuedMessage queued = timer.queued();
            CompressedLongSet offsets = retrying.get(new LevelId(timer.queueId(), queued.priority()));
            return offsets != null && offsets.contains(queued.offset()) ? listed(timer, Status.RETRYING) : null;
        }
    }

    private static Section readyIndexSection(long queueId, PriorityLevel level) {
        int priority = level.priority();
        CompressedLongSet holes = level.holes().copy();
        return section(
                level.listing(),
                (offset, entry) -> holes.contains(offset)
                        ? null
                        : new ListedMessage(queueId, new QueuedMessage(priority, offset, entry), Status.READY, 0));
    }

    private static ListedMessage listed(MessageTimer timer, Status status) {
        return new ListedMessage(timer.queueId(), timer.queued(), status, timer.dueAtMillis());
    }

    private static <E> Section section(IndexListing<E> listing, ElementMapper<E> elementMapper) {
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

package dev.waypost.history.trace;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.access.AccessRight;
import dev.waypost.engine.api.admin.PendingDelay;
import dev.waypost.engine.api.fact.Actor;
import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.engine.api.fact.MessageFacts;
import dev.waypost.engine.api.fact.MoveCause;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageAnnotations;
import dev.waypost.engine.api.shard.MovedOffsets;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.api.view.ListedMessage;
import dev.waypost.history.index.TimedFact;
import dev.waypost.store.segment.Extent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds one message's {@link MessageTrace} from the facts about the message and its copies. */
final class TraceBuilder {
    private final HistoryReader reader;
    private final StoredMessage found;
    private final PreQueueTrace preQueue = new PreQueueTrace();
    /** In the order in which the message entered the queues. */
    private final Map<QueuePosition, QueueTrace> inQueues = new LinkedHashMap<>();

    /** The strictest privacy of the queues so far, readable or not. A dead letter or a resent copy inherits it. */
    private QueuePrivacy inherited = QueuePrivacy.OPEN;

    /** Where it was stored when it was published: one address on each shard that it went to. */
    private final Set<Long> originals = new HashSet<>();

    /** The addresses of the message and its copies that have reached a queue. */
    private final Set<Long> enqueued = new HashSet<>();

    private long omitted;

    TraceBuilder(HistoryReader reader, StoredMessage found) {
        this.reader = reader;
        this.found = found;
        originals.add(found.origin());
    }

    @Nullable
    MessageTrace build(List<ListedMessage> locations) {
        List<TimedFact> facts = collectFacts();
        applyFacts(facts);
        locations.forEach(this::addLiveLocation);
        inQueues.forEach((position, inQueue) -> {
            if (!inQueue.hasEnded()) {
                inQueue.queueIsOn(reader.queues().shardOf(position.queueId()));
                reader.factFinder().purgesAndDeletionOf(position.queueId()).forEach(inQueue::purgedOrDeleted);
            }
        });
        inQueues.values().removeIf(inQueue -> inQueue.privacy.hidesMessage(inQueue.hasEnded()));
        StoredMessage original = original();
        StoredMessage delayed = delayedCopy(facts).orElse(original);
        if (originals.contains(original.blob().address())) {
            preQueue.lookForCancellation(reader, delayed);
        }
        BodyAccess access = bodyAccess(delayed.message());
        return access == null ? null : toTrace(original, delayed, access, facts);
    }

    private List<TimedFact> collectFacts() {
        List<TimedFact> facts = new ArrayList<>(reader.factFinder().about(found.origin()));
        Set<Long> copies = facts.stream()
                .map(timed -> TimedFact.blobStoredBy(timed.fact()))
                .filter(Objects::nonNull)
                .map(Extent::address)
                .collect(Collectors.toCollection(TreeSet::new));
        copies.add(found.blob().address());
        copies.remove(found.origin());
        omitted = reader.factFinder().omittedAbout(found.origin());
        for (long copy : copies) {
            facts.addAll(reader.factFinder().about(copy));
            omitted += reader.factFinder().omittedAbout(copy);
        }
        return ShardOrder.sort(facts, TimedFact::position, TimedFact::atMillis, found.origin());
    }

    private void applyFacts(List<TimedFact> facts) {
        // The facts come in this order: a copy is made, it enters its queues, and the message that it replaces leaves.
        HistoryNote.Copied copied = null;
        for (TimedFact timed : facts) {
            long address = TimedFact.messageAddressOf(timed.fact());
            if (timed.fact() instanceof HistoryNote.Copied it) {
                copied = isForwarded(it, copied)
                        ? new HistoryNote.Copied(
                                it.hostId(),
                                it.copy(),
                                it.address(),
                                false,
                                requireNonNull(copied).by())
                        : it;
            } else if (timed.fact() instanceof HistoryNote.Shared it) {
                originals.add(it.message().address());
            } else if (timed.fact() instanceof MessageFacts.Enqueued it) {
                HistoryNote.Copied own = copied != null && copied.copy().address() == address ? copied : null;
                traceAt(new QueuePosition(it.queueId(), it.priority(), MovedOffsets.identity(it.offset())), address)
                        .ifPresent(inQueue -> inQueue.entered(timed, it.entry(), own));
            } else if (timed.fact() instanceof MessageFacts.Moved it
                    && it.reason().cause() != MoveCause.HANDED_OVER) {
                boolean afterDeadLetter = copied != null && copied.deadLetter();
                traceAt(QueuePosition.of(it.queueId(), it.queued()), address)
                        .ifPresent(inQueue -> inQueue.moved(timed, it, afterDeadLetter));
                copied = it.reason().cause() == MoveCause.DEAD_LETTERED ? null : copied;
            } else if (timed.fact() instanceof HistoryNote.NotEnqueued it) {
                traceAt(new QueuePosition(it.queueId(), 0, -timed.position()), address)
                        .ifPresent(inQueue -> inQueue.refused(timed, it.duplicate()));
            } else if (timed.fact() instanceof HistoryNote note) {
                preQueue.read(timed, note);
            }
        }
    }

    /** Whether the broker has made this copy of the one before, which was only stored to be sent to another shard. */
    private boolean isForwarded(HistoryNote.Copied copied, HistoryNote.@Nullable Copied before) {
        return before != null
                && copied.by().equals(Actor.BROKER)
                && !copied.deadLetter()
                && !enqueued.contains(before.copy().address())
                && Shards.ofAddress(before.copy().address())
                        != Shards.ofAddress(copied.copy().address());
    }

    private void addLiveLocation(ListedMessage listed) {
        QueuePosition position = QueuePosition.of(listed.queueId(), listed.queued());
        if (listed.status() == ListedMessage.Status.DELAYED) {
            preQueue.foundDelayed(listed);
        } else if (listed.status() == ListedMessage.Status.PREPARED
                || listed.status() == ListedMessage.Status.UNDECIDED) {
            preQueue.foundPrepared(listed);
        } else if (!inQueues.containsKey(position)) {
            traceAt(position, listed.entry().address()).ifPresent(inQueue -> inQueue.foundLive(listed));
        }
    }

    /**
     * The message's trace at a position in a queue; empty if the user may not read that queue. The address is that of
     * the message, or of its copy in that queue.
     */
    private Optional<QueueTrace> traceAt(QueuePosition position, long address) {
        enqueued.add(address);
        QueuePrivacy own = reader.queues().privacySince(position.queueId(), address);
        QueuePrivacy privacy = originals.contains(address) ? own : own.orStricter(inherited);
        inherited = inherited.orStricter(own.inherited());
        return Optional.ofNullable(reader.queues().nameOf(position.queueId()))
                .map(name -> inQueues.computeIfAbsent(position, unused -> new QueueTrace(name, privacy)));
    }

    /** The delayed copy, if any: a waiting dead letter, or a message that the broker routed to a delayed exchange. */
    private Optional<StoredMessage> delayedCopy(List<TimedFact> facts) {
        return facts.stream()
                .map(TimedFact::fact)
                .filter(HistoryNote.Copied.class::isInstance)
                .map(fact -> ((HistoryNote.Copied) fact).copy())
                .filter(copy -> copy.address() == preQueue.delayedAddress())
                .findFirst()
                .map(reader.messages()::read);
    }

    private StoredMessage original() {
        TimedFact published = preQueue.published();
        StoredMessage original = published == null || found.blob().address() == found.origin()
                ? null
                : reader.messages().read(requireNonNull(published.blob()));
        return original == null ? found : original;
    }

    /**
     * Null if the user may not see the message at all. A user who may read one of its queues sees it. If it has reached
     * no queue, the user must be able to read a queue that it is meant for, or else its exchange.
     */
    private @Nullable BodyAccess bodyAccess(Message message) {
        TimedFact published = preQueue.published();
        MessageAnnotations.PendingRoute pendingRoute = message.annotations().pendingRoute();
        long hostId = published != null
                ? ((HistoryNote.Published) published.fact()).hostId()
                : pendingRoute != null ? pendingRoute.hostId() : 0;
        if (hostId != 0 && hostId != reader.hostId()) {
            return null;
        }
        if (!inQueues.isEmpty()) {
            return Collections.min(inQueues.values().stream()
                    .map(inQueue -> inQueue.privacy.bodyAccess(inQueue.hasEnded(), reader.hasTag()))
                    .toList());
        }
        MessageState before = preQueue.state();
        // An undecided message has a copy in waypost.undecided, but access still follows the queues it is meant for.
        if ((!enqueued.isEmpty() && !isUncommitted()) || hostId == 0 || before == null) {
            return null;
        }
        boolean hasEnded = before.status() == null;
        return privacyOfDestinations(message)
                .filter(privacy -> !privacy.hidesMessage(hasEnded))
                .map(privacy -> privacy.bodyAccess(hasEnded, reader.hasTag()))
                .min(Comparator.naturalOrder())
                .orElse(null);
    }

    /** For a message that is in no queue: the privacy of each destination that the user may read. */
    private Stream<QueuePrivacy> privacyOfDestinations(Message message) {
        VisibleQueues queues = reader.queues();
        if (!targetQueueIds(message).isEmpty()) {
            return targetQueueIds(message).stream()
                    .filter(id -> queues.nameOf(id) != null)
                    .map(id -> queues.privacySince(id, found.origin()));
        }
        boolean namesQueue = message.exchange().isEmpty();
        if (!reader.permission().allows(AccessRight.READ, namesQueue ? message.routingKey() : message.exchange())) {
            return Stream.empty();
        }
        // A reply that comes after its exclusive queue has gone is no less private.
        List<Long> former =
                namesQueue ? reader.factFinder().formerQueues(reader.host(), message.routingKey()) : List.of();
        return Stream.of(former.stream()
                .map(id -> queues.privacySince(id, 0))
                .reduce(QueuePrivacy.OPEN, QueuePrivacy::orStricter));
    }

    private boolean isUncommitted() {
        MessageState before = preQueue.state();
        return before != null && before.isUncommitted();
    }

    /** The queues that a delayed or prepared message is meant for. */
    private static List<Long> targetQueueIds(Message message) {
        MessageAnnotations.PendingRoute pendingRoute = message.annotations().pendingRoute();
        return pendingRoute == null ? List.of() : pendingRoute.queueIds();
    }

    private MessageTrace toTrace(
            StoredMessage original, StoredMessage delayed, BodyAccess access, List<TimedFact> facts) {
        Map<String, MessageState> queues = new LinkedHashMap<>();
        MessageState before = preQueue.state();
        if (before == MessageState.DELAYED || before == MessageState.CANCELLED || isUncommitted()) {
            targetQueueIds(delayed.message()).stream()
                    .map(reader.queues()::nameOf)
                    .filter(Objects::nonNull)
                    .forEach(queue -> queues.put(queue, before));
        }
        Map<String, QueueTrace> latest = new LinkedHashMap<>();
        for (QueueTrace next : inQueues.values()) {
            latest.merge(
                    next.queue, next, (earlier, later) -> earlier.hasEnded() || !later.hasEnded() ? later : earlier);
        }
        latest.values().stream()
                .filter(inQueue -> !inQueue.isWithdrawn() && (!inQueue.isRedriven() || latest.size() == 1))
                .forEach(inQueue -> queues.put(inQueue.queue, inQueue.state()));
        List<TraceEvent> events = ShardOrder.sort(
                Stream.concat(
                                preQueue.events.stream(),
                                inQueues.values().stream().flatMap(inQueue -> inQueue.events.stream()))
                        .toList(),
                TraceEvent::position,
                TraceEvent::atMillis,
                found.origin());
        PendingDelay delay = preQueue.pending(delayed);
        long dueAtMillis = delay != null
                ? delay.dueAtMillis()
                : inQueues.values().stream()
                        .mapToLong(QueueTrace::dueAtMillis)
                        .filter(millis -> millis > 0)
                        .min()
                        .orElse(0);
        // A copy that is older than history is its own ref, since no fact leads to it from the original's address.
        boolean isTraced = facts.stream().anyMatch(timed -> TimedFact.blobStoredBy(timed.fact()) != null);
        return new MessageTrace(
                isTraced ? found.origin() : found.blob().address(),
                original.blob(),
                original.message(),
                access,
                events.isEmpty() ? facts.get(0).atMillis() : events.get(0).atMillis(),
                states(latest.values()),
                firstShards(),
                queues,
                inQueues.values().stream().flatMap(QueueTrace::deadLetter).toList(),
                dueAtMillis,
                delay,
                events,
                omitted,
                facts);
    }

    private Set<MessageState> states(Collection<QueueTrace> latest) {
        if (isUncommitted()) {
            return EnumSet.of(requireNonNull(preQueue.state()));
        }
        Set<MessageState> states = EnumSet.noneOf(MessageState.class);
        inQueues.values().stream()
                .filter(inQueue -> !inQueue.hasEnded())
                .forEach(inQueue -> states.add(inQueue.state()));
        latest.stream()
                .filter(inQueue -> !inQueue.isReplacedByCopy() && !inQueue.isWithdrawn())
                .forEach(inQueue -> states.add(inQueue.state()));
        if (states.isEmpty()) {
            latest.forEach(inQueue -> states.add(inQueue.state()));
        }
        if (states.isEmpty() || preQueue.state() == MessageState.DELAYED) {
            states.add(requireNonNull(preQueue.state()));
        }
        return states;
    }

    private Map<MessageState, Integer> firstShards() {
        Map<MessageState, Integer> shards = new EnumMap<>(MessageState.class);
        for (QueueTrace inQueue : inQueues.values()) {
            Optional.ofNullable(inQueue.liveOnShard())
                    .ifPresent(shard -> shards.merge(inQueue.state(), shard, Math::min));
        }
        return shards;
    }

    private record QueuePosition(long queueId, int priority, long offset) {
        static QueuePosition of(long queueId, QueuedMessage queued) {
            return new QueuePosition(queueId, queued.priority(), MovedOffsets.identity(queued.offset()));
        }
    }
}

package dev.waypost.history.trace;

import dev.waypost.engine.api.definition.SystemQueues;
import dev.waypost.engine.api.fact.Actor;
import dev.waypost.engine.api.fact.DeliveryState;
import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.engine.api.fact.MessageFacts;
import dev.waypost.engine.api.fact.MoveCause;
import dev.waypost.engine.api.fact.MoveReason;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.api.view.ListedMessage;
import dev.waypost.history.index.TimedFact;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.segment.Extent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The part of a message's trace in one queue, from entering to leaving. A resent message has several in one queue. */
final class QueueTrace {
    final String queue;
    final QueuePrivacy privacy;
    final List<TraceEvent> events = new ArrayList<>();
    private MessageState state = MessageState.QUEUED;
    private boolean ended;
    private boolean deadLettering;
    /** A copy, such as a dead letter, has replaced the message. */
    private boolean replacedByCopy;

    private boolean redriven;
    /** This was the copy of an undecided message, and the decision removed it. */
    private boolean withdrawn;

    private long dueAtMillis;
    private Extent consumer = Actor.BROKER;
    private @Nullable IndexEntry entry;
    /** The latest fact about the message on each shard. It has been on several if its queue has moved. */
    private final Map<Integer, Sighting> sightings = new HashMap<>(2);

    private record Sighting(long position, IndexEntry entry) {}

    QueueTrace(String queue, QueuePrivacy privacy) {
        this.queue = queue;
        this.privacy = privacy;
    }

    MessageState state() {
        return state;
    }

    boolean hasEnded() {
        return ended;
    }

    boolean isRedriven() {
        return redriven;
    }

    boolean isWithdrawn() {
        return withdrawn;
    }

    boolean isReplacedByCopy() {
        return replacedByCopy;
    }

    /** When its wait for a retry ends; otherwise 0. */
    long dueAtMillis() {
        return state == MessageState.RETRYING ? dueAtMillis : 0;
    }

    /** Null if it has left the queue. */
    @Nullable
    Integer liveOnShard() {
        return ended || entry == null ? null : Shards.ofAddress(entry.address());
    }

    /** Empty if the message is not a dead letter here, or has left. */
    Stream<MessageTrace.DeadLetter> deadLetter() {
        return Stream.ofNullable(entry)
                .filter(it -> !ended && it.deadLetter())
                .map(it -> new MessageTrace.DeadLetter(queue, it.extent()));
    }

    /** For a message whose facts have left history. */
    void foundLive(ListedMessage listed) {
        entry = listed.entry();
        state = listed.status() == ListedMessage.Status.READY ? waitingState(entry) : MessageState.of(listed.status());
        dueAtMillis = listed.dueAtMillis();
        events.add(TraceEvent.of(entry, TraceEvent.Type.QUEUED, queue, "older than history"));
    }

    /** The message entered the queue. If it entered as a copy, {@code copied} is the note of making that copy. */
    void entered(TimedFact timed, IndexEntry entry, HistoryNote.@Nullable Copied copied) {
        if (!see(timed, entry)) {
            // Its queue is being copied to another shard.
            return;
        }
        if (state == MessageState.UNDECIDED) {
            addEvent(timed, TraceEvent.Type.QUEUED, Actor.BROKER, "as a copy");
        } else if (copied != null && !copied.deadLetter() && !copied.by().equals(Actor.BROKER)) {
            addEvent(timed, TraceEvent.Type.RESENT, copied.by(), "");
        } else {
            addEvent(timed, TraceEvent.Type.QUEUED, Actor.BROKER, entry.deadLetter() ? "as a dead letter" : "");
        }
    }

    void refused(TimedFact timed, boolean duplicate) {
        ended = true;
        state = duplicate ? MessageState.DUPLICATE : MessageState.REFUSED;
        String why = duplicate ? "its id was seen within the queue's window" : "the queue was full";
        addEvent(timed, duplicate ? TraceEvent.Type.DUPLICATE : TraceEvent.Type.REFUSED, Actor.BROKER, why);
    }

    /** Applies a move. {@code afterDeadLetter} says that a dead letter was made just before it. */
    void moved(TimedFact timed, MessageFacts.Moved move, boolean afterDeadLetter) {
        MoveReason reason = move.reason();
        see(timed, move.queued().entry());
        if (isRepeatedAfterHandOver(move)) {
            return;
        }
        entry = move.queued().entry();
        ended = move.to() == DeliveryState.REMOVED;
        deadLettering = move.to() == DeliveryState.DEAD_LETTERING;
        dueAtMillis = reason.untilMillis();
        MessageState requeued = move.to() == DeliveryState.PARKED ? MessageState.RETRYING : waitingState(entry);
        state = switch (reason.cause()) {
            case DELIVERED -> delivered(timed, reason.by());
            case ACKED -> addEvent(timed, TraceEvent.Type.ACKED, reason, "", MessageState.ACKED);
            case NACKED -> failed(timed, reason, "nacked", requeued);
            case REJECTED_REQUEUE -> failed(timed, reason, "rejected, to be requeued", requeued);
            case LOST -> failed(timed, reason, "its consumer's connection was lost", requeued);
            case ABANDONED -> failed(timed, reason, "its consumer closed or recovered on it again", requeued);
            case TIMED_OUT -> failed(timed, reason, "its consumer timed out", requeued);
            case RETRY_ASKED -> failed(timed, reason, "its consumer asked for a retry", requeued);
            case RELEASED ->
                addEvent(
                        timed,
                        TraceEvent.Type.RETURNED,
                        reason,
                        "its channel closed or recovered, or the broker restarted",
                        requeued);
            case BLOCKED ->
                addEvent(
                        timed, TraceEvent.Type.BLOCKED, reason, "an earlier message has its key", MessageState.BLOCKED);
            case RESUMED, HANDED_OVER, TAKEN_OVER, ARRIVED -> requeued;
            case REJECTED -> deadLettered(timed, reason, "rejected", "rejected");
            case EXHAUSTED ->
                deadLettered(
                        timed, reason, "its last attempt", "it reached the delivery limit, or its consumer gave up");
            case EXPIRED -> addEvent(timed, TraceEvent.Type.EXPIRED, reason, "", MessageState.EXPIRED);
            case OVERFLOWED -> discarded(timed, reason, "the queue was over its length");
            case DISCARDED -> discarded(timed, reason, "by hand");
            case DAMAGED, READABLE_AGAIN -> {
                replacedByCopy = true;
                String why = reason.cause() == MoveCause.DAMAGED ? "it is damaged on disk" : "it can be read again";
                yield discarded(timed, reason, "moved, since " + why);
            }
            case DECIDED -> {
                withdrawn = true;
                yield MessageState.DISCARDED;
            }
            case DEAD_LETTERED, REDRIVEN -> {
                redriven = reason.cause() == MoveCause.REDRIVEN;
                replacedByCopy = afterDeadLetter || redriven;
                yield events.isEmpty() ? MessageState.DEAD : state;
            }
        };
        consumer = state == MessageState.UNACKED ? consumer : Actor.BROKER;
    }

    /** Ends this trace if the purge or deletion of the queue removed the message. */
    void purgedOrDeleted(TimedFact timed) {
        boolean deleted = timed.fact() instanceof MessageFacts.QueueDeleted;
        if (!ended
                && sightings.values().stream().anyMatch(last -> timed.follows(last.position()))
                && (deleted || (state != MessageState.UNACKED && !deadLettering))) {
            ended = true;
            state = MessageState.DISCARDED;
            String why = deleted ? "the queue was deleted" : "the queue was purged";
            addEvent(timed, TraceEvent.Type.DISCARDED, Actor.BROKER, why);
        }
    }

    /** A message goes along with its queue, unless a consumer has it. */
    void queueIsOn(int shard) {
        Sighting there = sightings.get(shard);
        if (there != null && state != MessageState.UNACKED) {
            entry = there.entry();
        }
    }

    /** Returns whether this is the first that is known of the message in this queue. */
    private boolean see(TimedFact timed, IndexEntry seen) {
        boolean isFirst = sightings.isEmpty();
        sightings.put(Shards.ofAddress(timed.position()), new Sighting(timed.position(), seen));
        if (isFirst) {
            entry = seen;
            state = waitingState(seen);
        }
        return isFirst;
    }

    /** The target of a queue's move puts each message into the state that it had on the source. */
    private boolean isRepeatedAfterHandOver(MessageFacts.Moved move) {
        MoveCause cause = move.reason().cause();
        return cause == MoveCause.TAKEN_OVER
                || (cause == MoveCause.BLOCKED && state == MessageState.BLOCKED)
                || (move.to() == DeliveryState.DEAD_LETTERING && deadLettering);
    }

    private MessageState waitingState(IndexEntry entry) {
        if (entry.deadLetter()) {
            return MessageState.DEAD;
        }
        if (SystemQueues.isNamedAs(queue, SystemQueues.UNROUTABLE)) {
            return MessageState.UNROUTABLE;
        }
        return SystemQueues.isNamedAs(queue, SystemQueues.UNDECIDED) ? MessageState.UNDECIDED : MessageState.QUEUED;
    }

    private MessageState delivered(TimedFact timed, Extent to) {
        consumer = to;
        addEvent(timed, TraceEvent.Type.DELIVERED, to, "");
        if (ended) {
            addEvent(timed, TraceEvent.Type.ACKED, to, "automatically");
        }
        return ended ? MessageState.ACKED : MessageState.UNACKED;
    }

    private MessageState failed(TimedFact timed, MoveReason reason, String why, MessageState next) {
        return addEvent(timed, TraceEvent.Type.FAILED, reason, why, next);
    }

    private MessageState discarded(TimedFact timed, MoveReason reason, String why) {
        return addEvent(timed, TraceEvent.Type.DISCARDED, reason, why, MessageState.DISCARDED);
    }

    private MessageState deadLettered(TimedFact timed, MoveReason reason, String failure, String death) {
        failed(timed, reason, failure, state);
        return addEvent(timed, TraceEvent.Type.DEAD, reason, death, MessageState.DEAD);
    }

    private MessageState addEvent(
            TimedFact timed, TraceEvent.Type type, MoveReason reason, String why, MessageState next) {
        Extent by = reason.by().equals(Actor.BROKER) ? consumer : reason.by();
        events.add(new TraceEvent(timed.position(), timed.atMillis(), type, queue, by, reason.error(), why));
        return next;
    }

    private void addEvent(TimedFact timed, TraceEvent.Type type, Extent by, String why) {
        events.add(TraceEvent.of(timed, type, queue, by, why));
    }
}

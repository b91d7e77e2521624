package dev.waypost.engine.queue;

import dev.waypost.engine.api.fact.DeliveryState;
import dev.waypost.engine.api.fact.MessageFacts;
import dev.waypost.engine.api.fact.MoveCause;
import dev.waypost.engine.api.fact.MoveReason;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.shard.QueueMove;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.store.index.IndexEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The queues that are moving between shards, and the methods that record facts about their moves. */
public final class MovingQueues {
    private final FactRecorder recorder;
    private final QueueRegistry queues;
    private final NavigableMap<Long, Queue> byId = new TreeMap<>();
    private final List<Consumer<Queue>> clearingListeners = new ArrayList<>();
    private @Nullable SourceListener sourceListener;

    /** Is told of each move of a message on the source, other than its hand-over. */
    public interface SourceListener {
        void moved(Queue queue, MessageFacts.Moved move, boolean wasInIndex);
    }

    MovingQueues(FactRecorder recorder, QueueRegistry queues) {
        this.recorder = recorder;
        this.queues = queues;
    }

    /** In order of id. */
    public List<Queue> all() {
        return List.copyOf(byId.values());
    }

    public void listenOnSource(SourceListener listener) {
        sourceListener = listener;
    }

    /** Called when the messages of a queue have been dropped since another shard has them. */
    public void onClearing(Consumer<Queue> listener) {
        clearingListeners.add(listener);
    }

    public void set(Queue queue, int moveCount, @Nullable QueueMove move) {
        recorder.record(new QueueMoveFacts.QueueMoveSet(queue.id(), moveCount, move), queues, true);
    }

    public void advance(Queue queue, MoveProgress progress) {
        recorder.record(new QueueMoveFacts.MoveProgressSet(queue.id(), progress), queues, true);
    }

    /** Does nothing if the index has reached that offset. */
    public void pad(Queue queue, int priority, long offset, IndexEntry filler) {
        if (queue.atTail(priority, filler).offset() < offset) {
            recorder.record(new QueueMoveFacts.IndexPadded(queue.id(), priority, offset, filler), queues, true);
        }
    }

    /** Unlike {@link QueueRegistry#enqueue}, it counts no new message. */
    public void appendCopy(Queue queue, int priority, IndexEntry entry) {
        recorder.record(
                new MessageFacts.Enqueued(
                        queue.id(), priority, queue.atTail(priority, entry).offset(), entry),
                queues,
                QueueRegistry::apply,
                true);
    }

    /** Removes a message of which another shard takes care. No listener hears of that. */
    public void handOver(Queue queue, QueuedMessage queued) {
        recorder.record(
                new MessageFacts.Moved(
                        queue.id(), queued, DeliveryState.REMOVED, new MoveReason(MoveCause.HANDED_OVER)),
                queues,
                QueueRegistry::apply,
                true);
    }

    /** The caller moves the message on from there at once. */
    public void takeOver(Queue queue, QueuedMessage queued) {
        recorder.record(
                new MessageFacts.Moved(
                        queue.id(), queued, DeliveryState.REQUEUED, new MoveReason(MoveCause.TAKEN_OVER)),
                queues,
                QueueRegistry::apply,
                true);
    }

    /** For a message that was waiting to be dead-lettered on the source, which has counted that. */
    public void resumeDeath(Queue queue, QueuedMessage queued, MoveReason reason) {
        recorder.record(
                new MessageFacts.Moved(queue.id(), queued, DeliveryState.DEAD_LETTERING, reason),
                queues,
                QueueRegistry::apply,
                true);
    }

    public void clear(Queue queue) {
        recorder.record(new QueueMoveFacts.QueueCleared(queue.id()), queues, true);
        clearingListeners.forEach(listener -> listener.accept(queue));
    }

    public void setTtlRaises(Queue queue, TtlRaises raises) {
        recorder.record(new QueueFacts.TtlRaisesSet(queue.id(), raises), queues, true);
    }

    void update(Queue queue) {
        if (queue.place().move() == null || queue.isDeleted()) {
            byId.remove(queue.id());
        } else {
            byId.put(queue.id(), queue);
        }
    }

    void movedOnSource(Queue queue, MessageFacts.Moved move, boolean wasInIndex) {
        Objects.requireNonNull(sourceListener).moved(queue, move, wasInIndex);
    }
}

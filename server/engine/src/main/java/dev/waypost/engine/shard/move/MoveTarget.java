package dev.waypost.engine.shard.move;

import dev.waypost.engine.api.fact.MoveCause;
import dev.waypost.engine.api.fact.MoveReason;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.api.shard.Envelope;
import dev.waypost.engine.api.shard.MovedOffsets;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.queue.MoveProgress;
import dev.waypost.engine.queue.MovingQueues;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.storage.MoveNotice;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.segment.Extent;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** The target's part of all moves: builds each queue from what its source sends. */
final class MoveTarget {
    private static final IndexEntry NO_FILLER = new IndexEntry(new Extent(0, 0), 0, false, IndexEntry.NO_KEY);

    private final MoveContext context;
    private final MovingQueues moving;
    private final MovedConsumers consumers;
    /** Only in memory: a restart in between costs a dead letter its error. */
    private final Map<Queue, String> nextErrors = new HashMap<>();

    MoveTarget(MoveContext context, MovedConsumers consumers) {
        this.context = context;
        this.moving = context.moving();
        this.consumers = consumers;
    }

    /** Takes a message that this shard has just stored. */
    void take(Queue queue, Message message, IndexEntry stored, Envelope envelope) {
        QueuedMessage was = envelope.queued();
        IndexEntry entry = (was.entry().deadLetter() ? stored.asDeadLetter() : stored)
                .withTimes(was.entry().enteredAtMillis(), was.entry().expiresAtMillis());
        int moveCount = queue.place().moveCount();
        if (envelope.kind() == Envelope.Kind.COPY) {
            QueuedMessage copy = was.at(MovedOffsets.inIndex(was.offset(), moveCount), entry);
            moving.pad(queue, copy.priority(), copy.offset(), entry);
            context.expiry()
                    .beforeEnqueue(
                            queue,
                            copy.priority(),
                            entry,
                            message.properties().text(MessageProperty.EXPIRATION) != null);
            moving.appendCopy(queue, copy.priority(), entry);
            context.keys().takeOver(queue, copy, envelope);
        } else {
            // So that the message is behind the index's head.
            moving.pad(queue, was.priority(), MovedOffsets.inIndex(0, moveCount), NO_FILLER);
            takeOver(queue, was.at(MovedOffsets.beforeIndex(was.offset(), moveCount), entry), envelope);
        }
    }

    void take(Queue queue, MoveNotice notice) {
        if (notice instanceof MoveNotice.CopiesDropped dropped) {
            dropped.copies().forEach(copy -> drop(queue, copy));
        } else if (notice instanceof MoveNotice.CopiesPurged) {
            moving.clear(queue);
            context.keys().dropCopies(queue, address -> true, Long.MAX_VALUE);
        } else if (notice instanceof MoveNotice.IdsCopied copied) {
            copied.ids().forEach(id -> context.deduplicator().takeOver(queue, id));
        } else if (notice instanceof MoveNotice.KeysLocked locked) {
            locked.keys().forEach(key -> context.keys().lock(queue, key));
        } else if (notice instanceof MoveNotice.KeysReleased released) {
            released.hashes().forEach(hash -> context.keys().release(queue, hash));
        } else if (notice instanceof MoveNotice.NextFailedWith failed) {
            nextErrors.put(queue, failed.error());
        } else if (notice instanceof MoveNotice.HandedOver handedOver) {
            begin(queue, handedOver);
        } else if (notice instanceof MoveNotice.Settled) {
            context.keys().releaseAll(queue);
            context.send(Shards.METADATA, queue, new MoveNotice.Ended());
        }
    }

    /** Call once all that has waited for the queue is in it. */
    void serve(Queue queue) {
        moving.advance(queue, queue.place().progress().at(MoveProgress.Stage.SERVING));
        context.send(Shards.METADATA, queue, new MoveNotice.Serving());
        consumers.completeIfAllResumed(queue);
    }

    private void takeOver(Queue queue, QueuedMessage queued, Envelope envelope) {
        moving.takeOver(queue, queued);
        context.keys().takeOver(queue, queued, envelope);
        switch (envelope.kind()) {
            case REQUEUED, RETRYING ->
                context.retries().requeue(queue, queued, new MoveReason(MoveCause.ARRIVED), envelope.millis());
            case BLOCKED -> context.keys().keys().block(queue, queued);
            default -> {
                MoveCause death = MoveCause.valueOf(envelope.kind().name());
                String error = Objects.requireNonNullElse(nextErrors.remove(queue), "");
                moving.resumeDeath(queue, queued, new MoveReason(death, error));
                context.engine().runnableQueues.wake(queue);
            }
        }
    }

    /** A message that was damaged on the source has no copy. */
    private void drop(Queue queue, MoveNotice.DroppedCopy dropped) {
        QueuedMessage was = dropped.queued();
        QueuedMessage copy = new QueuedMessage(
                was.priority(), MovedOffsets.inIndex(was.offset(), queue.place().moveCount()), was.entry());
        if (queue.isInReadyIndex(copy)) {
            moving.handOver(queue, copy);
        }
        if (dropped.deadCopyAddress() != 0) {
            context.keys().dropCopies(queue, address -> address == dropped.deadCopyAddress(), 1);
        }
    }

    private void begin(Queue queue, MoveNotice.HandedOver handedOver) {
        for (MoveNotice.Tail tail : handedOver.tails()) {
            if (queue.cursor(tail.priority())
                    == queue.atTail(tail.priority(), NO_FILLER).offset()) {
                moving.pad(
                        queue,
                        tail.priority(),
                        MovedOffsets.inIndex(tail.offset(), queue.place().moveCount()),
                        NO_FILLER);
            }
        }
        moving.setTtlRaises(queue, handedOver.ttlRaises());
        moving.advance(queue, queue.place().progress().at(MoveProgress.Stage.DRAINING));
        consumers.expect(queue, handedOver.consumerCount());
        context.keys().resume(queue);
    }
}

package dev.waypost.engine.queue;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.definition.SystemQueues;
import dev.waypost.engine.api.fact.DeliveryState;
import dev.waypost.engine.api.fact.Fact;
import dev.waypost.engine.api.fact.MessageFacts;
import dev.waypost.engine.api.fact.MoveCause;
import dev.waypost.engine.api.fact.MoveReason;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.index.IndexEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** Adds one queue to a checkpoint: its declaration, its in-flight messages, and then its priority levels. */
public final class QueueSnapshot {
    private static final MoveReason DELIVERED = new MoveReason(MoveCause.DELIVERED);
    private static final MoveReason RELEASED = new MoveReason(MoveCause.RELEASED);

    private QueueSnapshot() {}

    /** The facts about a queue that every shard has. */
    public static void listMetadata(Queue queue, Consumer<Fact> facts) {
        facts.accept(new QueueFacts.QueueDeclared(queue.id(), queue.host(), queue.declaration()));
        if (queue.isSystemQueue() != SystemQueues.isSystemByDefault(queue.declaration())) {
            facts.accept(new QueueFacts.QueueOwnerSet(queue.id(), queue.isSystemQueue()));
        }
        if (queue.policyHash() != 0) {
            facts.accept(new QueueFacts.QueuePolicySet(queue.id(), queue.policyHash()));
        }
        if (queue.shard() != Shards.METADATA) {
            facts.accept(new QueueFacts.QueuePlaced(queue.id(), queue.shard()));
        }
        if (queue.place().moveCount() > 0) {
            facts.accept(new QueueMoveFacts.QueueMoveSet(
                    queue.id(), queue.place().moveCount(), queue.place().move()));
        }
    }

    static void addTo(Queue queue, Snapshot snapshot) {
        listMetadata(queue, snapshot::add);
        if (!queue.place().progress().equals(MoveProgress.NONE)) {
            snapshot.add(
                    new QueueMoveFacts.MoveProgressSet(queue.id(), queue.place().progress()));
        }
        if (queue.ownerId() != 0) {
            snapshot.add(new QueueFacts.QueueReserved(queue.id(), queue.ownerId()));
        }
        if (!queue.ttlRaises().isEmpty()) {
            snapshot.add(new QueueFacts.TtlRaisesSet(queue.id(), queue.ttlRaises()));
        }
        if (!queue.deadLettering().isEmpty()) {
            Map<QueuedMessage, MoveReason> deadLettering = new HashMap<>(queue.deadLettering());
            add(
                    queue.id(),
                    List.copyOf(queue.deadLettering().keySet()),
                    DeliveryState.DEAD_LETTERING,
                    queued -> requireNonNull(deadLettering.get(queued)),
                    snapshot);
        }
        List<PriorityLevel.State> levels = new ArrayList<>(queue.levels().size());
        for (PriorityLevel level : queue.levels()) {
            List<QueuedMessage> unacked = level.unacked();
            add(queue.id(), unacked, DeliveryState.UNACKED, queued -> DELIVERED, snapshot);
            addHolders(queue, unacked, snapshot);
            add(queue.id(), List.copyOf(level.requeued()), DeliveryState.REQUEUED, queued -> RELEASED, snapshot);
            levels.add(level.state());
        }
        snapshot.add(new QueueFacts.LevelsRestored(
                queue.id(), levels, queue.queuedCount(), queue.queuedBytes(), queue.deadLetterCount()));
        levels.forEach(level -> snapshot.keep(level.readyIndex().index(), IndexEntry.LAYOUT, entry -> entry));
    }

    private static void addHolders(Queue queue, List<QueuedMessage> unacked, Snapshot snapshot) {
        List<QueueFacts.DeliveryHeld> held = new ArrayList<>();
        for (QueuedMessage queued : unacked) {
            DeliveryHolder holder = queue.holderOf(queued);
            if (holder != null) {
                held.add(new QueueFacts.DeliveryHeld(queue.id(), queued.priority(), queued.offset(), holder));
            }
        }
        snapshot.addAll(held, fact -> fact);
    }

    private static void add(
            long queueId,
            List<QueuedMessage> messages,
            DeliveryState deliveryState,
            Function<QueuedMessage, MoveReason> reasonOf,
            Snapshot snapshot) {
        snapshot.addAll(
                messages,
                queued -> new QueueFacts.InFlightRestored(
                        new MessageFacts.Moved(queueId, queued, deliveryState, reasonOf.apply(queued))));
        snapshot.keepAll(messages, QueuedMessage::entry);
    }
}

package dev.waypost.engine.queue;

import static java.util.Objects.requireNonNull;

import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.index.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Adds one queue to a checkpoint: its declaration, its in-flight messages, and then its priority levels. */
final class QueueDescription {
    private static final Reason DELIVERED = new Reason(Cause.DELIVERED);
    private static final Reason RELEASED = new Reason(Cause.RELEASED);

    private QueueDescription() {}

    static void addTo(Queue queue, Snapshot snapshot) {
        snapshot.add(new QueueFacts.Declared(queue.id(), queue.host(), queue.declaration()));
        if (queue.isBrokersOwn() != OwnQueues.looksLikeOne(queue.declaration())) {
            snapshot.add(new QueueFacts.OwnerSet(queue.id(), queue.isBrokersOwn()));
        }
        if (queue.policyHash() != 0) {
            snapshot.add(new QueueFacts.PolicySet(queue.id(), queue.policyHash()));
        }
        if (!queue.ttlRaises().isEmpty()) {
            snapshot.add(new QueueFacts.TtlRaisesSet(queue.id(), queue.ttlRaises()));
        }
        if (!queue.dying().isEmpty()) {
            Map<Place, Reason> dying = new HashMap<>(queue.dying());
            add(
                    queue.id(),
                    List.copyOf(queue.dying().keySet()),
                    Standing.DYING,
                    place -> requireNonNull(dying.get(place)),
                    snapshot);
        }
        List<Lane.State> lanes = new ArrayList<>(queue.lanes().size());
        for (Lane lane : queue.lanes()) {
            add(queue.id(), lane.out(), Standing.OUT, place -> DELIVERED, snapshot);
            add(queue.id(), List.copyOf(lane.returned()), Standing.RETURNED, place -> RELEASED, snapshot);
            lanes.add(lane.state());
        }
        snapshot.add(new MessageFacts.LanesRestored(
                queue.id(), lanes, queue.queuedCount(), queue.queuedBytes(), queue.deadLetterCount()));
        lanes.forEach(lane -> snapshot.keep(lane.line().index(), Entry.LAYOUT, entry -> entry));
    }

    private static void add(
            long queueId, List<Place> places, Standing standing, Function<Place, Reason> reasonOf, Snapshot snapshot) {
        snapshot.addAll(
                places,
                place -> new MessageFacts.PlaceRestored(
                        new MessageFacts.Moved(queueId, place, standing, reasonOf.apply(place))));
        snapshot.keepAll(places, Place::entry);
    }
}

package dev.waypost.engine.queue;

import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.index.Entry;
import java.util.ArrayList;
import java.util.List;

/** One queue as a checkpoint holds it: its declaration, its ledger, and then the rest. */
final class QueueDescription {
    private static final Reason DELIVERED = new Reason(Cause.DELIVERED);
    private static final Reason RELEASED = new Reason(Cause.RELEASED);

    private QueueDescription() {}

    static void addTo(Queue queue, Snapshot snapshot) {
        snapshot.add(new QueueFacts.Declared(queue.id(), queue.host(), queue.declaration()));
        if (queue.isBrokersOwn() != OwnQueues.looksLikeOne(queue.declaration())) {
            snapshot.add(new QueueFacts.OwnerSet(queue.id(), queue.isBrokersOwn()));
        }
        if (!queue.ttlRaises().isEmpty()) {
            snapshot.add(new QueueFacts.TtlRaisesSet(queue.id(), queue.ttlRaises()));
        }
        queue.dying().forEach((place, reason) -> add(queue, place, Standing.DYING, reason, snapshot));
        List<Lane.State> lanes = new ArrayList<>(queue.lanes().size());
        for (Lane lane : queue.lanes()) {
            lane.out().forEach(place -> add(queue, place, Standing.OUT, DELIVERED, snapshot));
            lane.returned().forEach(place -> add(queue, place, Standing.RETURNED, RELEASED, snapshot));
            lanes.add(lane.state());
        }
        snapshot.add(new MessageFacts.LanesRestored(
                queue.id(), lanes, queue.queuedCount(), queue.queuedBytes(), queue.deadLetterCount()));
        lanes.forEach(lane -> snapshot.keep(lane.line().index(), Entry.LAYOUT, entry -> entry));
    }

    private static void add(Queue queue, Place place, Standing standing, Reason reason, Snapshot snapshot) {
        snapshot.add(new MessageFacts.PlaceRestored(new MessageFacts.Moved(queue.id(), place, standing, reason)));
        snapshot.keep(place.entry());
    }
}

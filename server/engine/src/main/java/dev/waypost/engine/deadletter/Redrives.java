package dev.waypost.engine.deadletter;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.chronicle.Chronicle;
import dev.waypost.engine.chronicle.Note;
import dev.waypost.engine.chronicle.Signature;
import dev.waypost.engine.limit.LengthLimit;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.order.OrderKeys;
import dev.waypost.engine.queue.Cause;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueSettings;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.queue.Reason;
import dev.waypost.engine.queue.Standing;
import dev.waypost.engine.route.Arrival;
import dev.waypost.engine.route.Enqueuer;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.engine.topology.Topology;
import dev.waypost.store.index.Entry;
import dev.waypost.store.segment.Extent;
import org.jspecify.annotations.Nullable;

/** Redrives and discards dead letters on request. Each may have left its queue since the caller found it. */
public final class Redrives {
    private final Topology topology;
    private final Queues queues;
    private final Enqueuer enqueuer;
    private final Shelf shelf;
    private final OrderKeys keys;
    private final Chronicle chronicle;

    public Redrives(
            Topology topology, Queues queues, Enqueuer enqueuer, Shelf shelf, OrderKeys keys, Chronicle chronicle) {
        this.topology = topology;
        this.queues = queues;
        this.enqueuer = enqueuer;
        this.shelf = shelf;
        this.keys = keys;
        this.chronicle = chronicle;
    }

    /**
     * Moves a dead letter back to the queue that it died in, with the exchange and the routing key that it had
     * there. Returns false, and changes nothing, if that queue is deleted or the dead letter is no longer queued.
     */
    public boolean redrive(Queue from, Place place, Message letter, Signature by) {
        Queue target = from.isQueued(place) ? targetWithRoom(from, letter) : null;
        if (target != null) {
            move(from, place, letter, target, by);
        }
        return target != null;
    }

    /** The queue that the dead letter died in, or null if that is deleted. Refuses if that queue is full. */
    public @Nullable Queue targetWithRoom(Queue from, Message letter) {
        Queue target = queues.find(from.host(), requireNonNull(Death.of(letter)).queue());
        if (target != null) {
            LengthLimit.requireRoom(target, letter.bodyBytes());
        }
        return target;
    }

    /** Redrives a dead letter that is queued, or whose delivery has just been revoked. */
    public void move(Queue from, Place place, Message letter, Queue target, Signature by) {
        Death death = requireNonNull(Death.of(letter));
        Message copy = letter.withHeaders(letter.headers().without(Death.ERROR))
                .redirected(
                        death.exchange(),
                        death.routingKey(),
                        letter.notes().copiedFrom(place.entry().address()));
        Entry stored = shelf.put(copy);
        Extent party = chronicle.sign(by);
        chronicle.note(new Note.Copied(
                topology.host(from.host()).id(), stored.extent(), copy.notes().origin(), false, party));
        Place entered =
                enqueuer.enter(target, new Arrival(stored, copy.properties().priority(), QueueSettings.NONE, null));
        keys.redriven(from, place, target, requireNonNull(entered));
        queues.move(from, place, Standing.GONE, new Reason(Cause.REDRIVEN, party));
    }

    /** Returns false if the message is no longer queued. */
    public boolean discard(Queue from, Place place, Signature by) {
        if (!from.isQueued(place)) {
            return false;
        }
        queues.move(from, place, Standing.GONE, new Reason(Cause.DISCARDED, chronicle.sign(by)));
        return true;
    }
}

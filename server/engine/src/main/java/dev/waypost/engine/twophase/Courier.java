package dev.waypost.engine.twophase;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.chronicle.Chronicle;
import dev.waypost.engine.chronicle.Note;
import dev.waypost.engine.chronicle.Party;
import dev.waypost.engine.limit.LengthLimit;
import dev.waypost.engine.message.Message;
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

/** Enqueues the broker's own messages about transactions: checks, and copies for the undecided queue. */
public final class Courier {
    private final Topology topology;
    private final Queues queues;
    private final Enqueuer enqueuer;
    private final Shelf shelf;
    private final Chronicle chronicle;

    public Courier(Topology topology, Queues queues, Enqueuer enqueuer, Shelf shelf, Chronicle chronicle) {
        this.topology = topology;
        this.queues = queues;
        this.enqueuer = enqueuer;
        this.shelf = shelf;
        this.chronicle = chronicle;
    }

    /** Enqueues a check. Returns false if the queue that its routing key names is deleted or full. */
    boolean offer(long hostId, Message message) {
        Queue queue = queues.find(nameOf(hostId), message.routingKey());
        if (queue == null || LengthLimit.rejects(queue, 1, 0)) {
            return false;
        }
        Entry stored = shelf.put(message);
        chronicle.note(new Note.Published(hostId, stored.extent(), Party.NOBODY));
        enter(queue, stored);
        return true;
    }

    /** Declares the queue if need be. */
    Preparation.Copy sendCopy(long hostId, String queueName, Message copy) {
        Queue queue = queues.findOrDeclare(nameOf(hostId), queueName, true);
        Entry stored = shelf.put(copy);
        chronicle.note(new Note.Copied(hostId, stored.extent(), copy.notes().origin(), false, Party.NOBODY));
        return Preparation.Copy.at(queue.id(), enter(queue, stored));
    }

    /** Does nothing if a consumer has taken the copy. */
    void recall(Preparation.Copy copy, Extent by) {
        Queue queue = queues.find(copy.queueId());
        if (queue != null && queue.isQueued(copy.place())) {
            queues.move(queue, copy.place(), Standing.GONE, new Reason(Cause.DECIDED, by));
        }
    }

    private Place enter(Queue queue, Entry stored) {
        return requireNonNull(enqueuer.enter(queue, new Arrival(stored, 0, QueueSettings.NONE, null)));
    }

    private String nameOf(long hostId) {
        return requireNonNull(topology.findHost(hostId)).name();
    }
}

package dev.waypost.engine.publish;

import dev.waypost.engine.message.Message;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.route.Arrival;
import dev.waypost.engine.shelf.Shelf;
import java.util.List;

/**
 * A client's message, checked and routed.
 *
 * @param replyAddresses the direct reply-to addresses among its routing keys
 * @param returned it is mandatory and goes nowhere
 */
public record Routed(
        Message message, long ttlMillis, List<Queue> queues, List<String> replyAddresses, boolean returned) {
    public Arrival store(Shelf shelf) {
        return new Arrival(shelf.put(message), message.properties().priority(), ttlMillis);
    }

    /** Whether it goes to some client without passing through a queue. */
    public boolean hasNotices() {
        return returned || !replyAddresses.isEmpty();
    }

    public Routed carrying(Message other) {
        return new Routed(other, ttlMillis, queues, replyAddresses, returned);
    }
}

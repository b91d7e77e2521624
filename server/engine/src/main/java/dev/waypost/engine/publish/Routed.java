package dev.waypost.engine.publish;

import dev.waypost.engine.deadletter.DeadLetterMarks;
import dev.waypost.engine.delay.Delay;
import dev.waypost.engine.id.Fingerprint;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Notes;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.route.Arrival;
import dev.waypost.engine.route.Route;
import dev.waypost.engine.topology.Exchange;
import dev.waypost.engine.topology.VirtualHost;
import dev.waypost.engine.twophase.Prepare;
import dev.waypost.store.index.Entry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A client's message, validated and routed.
 *
 * @param delay if it holds the message back, the queues are only those that the message would reach now
 * @param prepare null unless the message waits for a two-phase commit; the queues are then provisional too
 * @param id null unless one of the queues de-duplicates
 * @param replyAddresses the direct reply-to addresses among its routing keys
 * @param returned it is mandatory and unroutable, so it goes back to the publisher
 * @param delayedExchange see {@link Notes.Hold#exchange}
 * @param delayedHops the copies that wait at the delayed exchanges on its route
 */
public record Routed(
        Exchange exchange,
        Message message,
        long ttlMillis,
        Delay delay,
        @Nullable Prepare prepare,
        @Nullable Fingerprint id,
        List<Queue> queues,
        List<String> replyAddresses,
        boolean returned,
        String heldAt,
        List<Routed> detours) {

    public Arrival arrival(Entry stored) {
        // Only a migrated message can already be a dead letter when it is published, and it goes to one queue.
        Entry entry = message.notes().deadLettered() && !queues.isEmpty()
                ? DeadLetterMarks.entriesOf(message, stored).apply(queues.get(0))
                : stored;
        return new Arrival(entry, message.properties().priority(), ttlMillis, id);
    }

    /** Whether it is prepared or delayed. A message that is returned is not held as well. */
    public boolean isHeldAt(long nowMillis) {
        return !returned && (prepare != null || delay.holdsAt(nowMillis));
    }

    public Notes.Hold holdIn(VirtualHost host) {
        return new Notes.Hold(host.id(), queues.stream().map(Queue::id).toList(), heldAt);
    }

    /**
     * Whether the message itself is stored. Even an unroutable message is, for history. The exceptions are a direct
     * reply, and a message that travels only as the copies of its delayed hops.
     */
    public boolean isStored() {
        return !queues.isEmpty() || (replyAddresses.isEmpty() && detours.isEmpty());
    }

    /** Whether it goes to some client without passing through a queue. */
    public boolean hasNotices() {
        return returned || !replyAddresses.isEmpty();
    }

    public Routed carrying(Message other) {
        return new Routed(
                exchange, other, ttlMillis, delay, prepare, id, queues, replyAddresses, returned, heldAt, List.of());
    }

    Routed withDetours(List<Route.Detour> ways, Delay wait) {
        Message spent = message.withHeaders(Delay.spent(message.headers(), true));
        List<Routed> copies = ways.stream()
                .map(way -> new Routed(
                        exchange,
                        spent,
                        ttlMillis,
                        wait,
                        null,
                        null,
                        way.queues(),
                        List.of(),
                        false,
                        way.exchange().name(),
                        List.of()))
                .toList();
        return new Routed(
                exchange, message, ttlMillis, delay, prepare, id, queues, replyAddresses, false, heldAt, copies);
    }
}

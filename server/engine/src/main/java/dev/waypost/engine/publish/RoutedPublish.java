package dev.waypost.engine.publish;

import dev.waypost.engine.api.message.Delay;
import dev.waypost.engine.api.message.IdHash;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageAnnotations.PendingRoute;
import dev.waypost.engine.feature.deadletter.DeadLetterClassifier;
import dev.waypost.engine.feature.twophase.PrepareHeaders;
import dev.waypost.engine.metadata.Exchange;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.routing.IncomingMessage;
import dev.waypost.engine.routing.Route;
import dev.waypost.store.index.IndexEntry;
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
 * @param delayedExchange see {@link PendingRoute#exchange}
 * @param delayedHops the copies that wait at the delayed exchanges on its route
 */
record RoutedPublish(
        Exchange exchange,
        Message message,
        long ttlMillis,
        Delay delay,
        @Nullable PrepareHeaders prepare,
        @Nullable IdHash id,
        List<Queue> queues,
        List<String> replyAddresses,
        boolean returned,
        String delayedExchange,
        List<RoutedPublish> delayedHops) {

    IncomingMessage toIncoming(IndexEntry stored) {
        // Only a migrated message can already be a dead letter when it is published, and it goes to one queue.
        boolean isDeadLetter = message.annotations().deadLettered()
                && !queues.isEmpty()
                && DeadLetterClassifier.of(message).test(queues.get(0));
        return new IncomingMessage(
                isDeadLetter ? stored.asDeadLetter() : stored,
                message.properties().priority(),
                ttlMillis,
                id);
    }

    /** Whether it is prepared or delayed. A message that is returned is not held as well. */
    boolean isHeldAt(long nowMillis) {
        return !returned && (prepare != null || delay.isPendingAt(nowMillis));
    }

    PendingRoute pendingRouteIn(VirtualHost host) {
        return new PendingRoute(host.id(), queues.stream().map(Queue::id).toList(), delayedExchange);
    }

    /**
     * Whether the message itself is stored. Even an unroutable message is, for history. The exceptions are a direct
     * reply, and a message that travels only as the copies of its delayed hops.
     */
    boolean isStored() {
        return !queues.isEmpty() || (replyAddresses.isEmpty() && delayedHops.isEmpty());
    }

    /** Whether it goes to some client without passing through a queue. */
    boolean hasRepliesOrReturn() {
        return returned || !replyAddresses.isEmpty();
    }

    RoutedPublish withMessage(Message other) {
        return new RoutedPublish(
                exchange,
                other,
                ttlMillis,
                delay,
                prepare,
                id,
                queues,
                replyAddresses,
                returned,
                delayedExchange,
                List.of());
    }

    RoutedPublish withDelayedHops(List<Route.DelayedHop> hops, Delay wait) {
        Message withoutDelay = message.withHeaders(Delay.withoutDelay(message.headers(), true));
        List<RoutedPublish> copies = hops.stream()
                .map(hop -> new RoutedPublish(
                        exchange,
                        withoutDelay,
                        ttlMillis,
                        wait,
                        null,
                        null,
                        hop.queues(),
                        List.of(),
                        false,
                        hop.exchange().name(),
                        List.of()))
                .toList();
        return new RoutedPublish(
                exchange,
                message,
                ttlMillis,
                delay,
                prepare,
                id,
                queues,
                replyAddresses,
                false,
                delayedExchange,
                copies);
    }
}

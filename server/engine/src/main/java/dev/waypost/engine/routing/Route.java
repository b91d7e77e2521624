package dev.waypost.engine.routing;

import dev.waypost.engine.api.message.MessageAnnotations;
import dev.waypost.engine.metadata.Exchange;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.Queue;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where a message goes.
 *
 * @param queues the queues that it reaches now
 * @param delayedHops the delayed exchanges at which it has to wait, each as a copy of its own
 */
public record Route(List<Queue> queues, List<DelayedHop> delayedHops) {
    public static final Route NONE = new Route(List.of(), List.of());

    public boolean isEmpty() {
        return queues.isEmpty() && delayedHops.isEmpty();
    }

    /** The queues that it reaches now, and those that it would reach after its delayed hops. */
    public List<Queue> allQueues() {
        return delayedHops.isEmpty()
                ? queues
                : Stream.concat(queues.stream(), delayedHops.stream().flatMap(hop -> hop.queues().stream()))
                        .distinct()
                        .toList();
    }

    /** A delayed exchange, and the queues that it leads to at present. */
    public record DelayedHop(Exchange exchange, List<Queue> queues) {
        public MessageAnnotations.PendingRoute pendingRouteIn(VirtualHost host) {
            return new MessageAnnotations.PendingRoute(
                    host.id(), queues.stream().map(Queue::id).toList(), exchange.name());
        }
    }
}

package dev.waypost.engine.route;

import dev.waypost.engine.message.Notes;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.topology.Exchange;
import dev.waypost.engine.topology.VirtualHost;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where a message goes.
 *
 * @param queues the queues that it reaches now
 * @param detours the delayed exchanges at which it has to wait, each as a copy of its own
 */
public record Route(List<Queue> queues, List<Detour> detours) {
    public static final Route NONE = new Route(List.of(), List.of());

    public boolean isEmpty() {
        return queues.isEmpty() && detours.isEmpty();
    }

    /** The queues that it reaches now, and those that it would reach after its delayed hops. */
    public List<Queue> allQueues() {
        return detours.isEmpty()
                ? queues
                : Stream.concat(queues.stream(), detours.stream().flatMap(detour -> detour.queues().stream()))
                        .distinct()
                        .toList();
    }

    /** A delayed exchange, and the queues that it leads to at present. */
    public record Detour(Exchange exchange, List<Queue> queues) {
        public Notes.Hold holdIn(VirtualHost host) {
            return new Notes.Hold(host.id(), queues.stream().map(Queue::id).toList(), exchange.name());
        }
    }
}

package dev.waypost.engine.route;

import dev.waypost.engine.match.Binding;
import dev.waypost.engine.match.Destination;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.topology.Exchange;
import dev.waypost.engine.topology.VirtualHost;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the queues that a message reaches from an exchange: each once, however many ways lead to it. */
public final class Router {
    private final Queues queues;

    public Router(Queues queues) {
        this.queues = queues;
    }

    public List<Queue> route(VirtualHost host, Exchange first, Message message) {
        List<Queue> reached = new ArrayList<>(1);
        List<Binding> matches = new ArrayList<>(1);
        Itinerary itinerary = new Itinerary(first);
        for (Exchange exchange = first; exchange != null; exchange = itinerary.next()) {
            if (exchange.isDefault()) {
                message.routingKeys().forEach(name -> addQueue(host, name, reached));
                continue;
            }
            matches.clear();
            exchange.match(message, matches);
            for (Binding binding : matches) {
                Destination destination = binding.destination();
                if (destination.isQueue()) {
                    addQueue(host, destination.name(), reached);
                } else {
                    itinerary.add(host.findExchange(destination.name()));
                }
            }
            String alternate = exchange.alternate();
            if (matches.isEmpty() && alternate != null) {
                itinerary.add(host.findExchange(alternate));
            }
        }
        return reached.size() < 2 ? reached : new ArrayList<>(new LinkedHashSet<>(reached));
    }

    private void addQueue(VirtualHost host, String name, List<Queue> reached) {
        Queue queue = queues.find(host.name(), name);
        if (queue != null) {
            reached.add(queue);
        }
    }

    /** The exchanges still to visit. Most messages see only the first, and pay nothing for this. */
    private static final class Itinerary {
        private final Exchange first;
        private @Nullable Set<Exchange> seen;
        private @Nullable ArrayDeque<Exchange> ahead;

        Itinerary(Exchange first) {
            this.first = first;
        }

        void add(@Nullable Exchange exchange) {
            if (seen == null || ahead == null) {
                seen = new HashSet<>(Set.of(first));
                ahead = new ArrayDeque<>();
            }
            if (exchange != null && seen.add(exchange)) {
                ahead.addLast(exchange);
            }
        }

        @Nullable
        Exchange next() {
            return ahead == null ? null : ahead.pollFirst();
        }
    }
}

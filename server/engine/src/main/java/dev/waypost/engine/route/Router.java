package dev.waypost.engine.route;

import dev.waypost.engine.delay.Delay;
import dev.waypost.engine.field.Arguments;
import dev.waypost.engine.match.Binding;
import dev.waypost.engine.match.Destination;
import dev.waypost.engine.match.Matching;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.round.WorkBudget;
import dev.waypost.engine.topology.Exchange;
import dev.waypost.engine.topology.VirtualHost;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds the queues that a message reaches from an exchange: each once, however many bindings lead to it. */
public final class Router {
    /** The steps of one message take a few tens of milliseconds at most. */
    private static final long MIN_STEP_LIMIT = 1_000_000;

    private static final long STEPS_PER_BINDING = 5;

    private final Queues queues;
    private final WorkBudget budget;
    private final long maxSteps;

    public Router(Queues queues, WorkBudget budget, int maxBindings) {
        this.queues = queues;
        this.budget = budget;
        this.maxSteps = Math.max(MIN_STEP_LIMIT, STEPS_PER_BINDING * maxBindings);
    }

    /** Refuses a message that would take too many steps. */
    public Route route(VirtualHost host, Exchange first, Message message) {
        return route(host, first, message, new Matching(message, maxSteps, Arguments::accepted));
    }

    /** Routes a client's publish. Also refuses a wrong value in a header that a binding reads. */
    public Route routePublished(VirtualHost host, Exchange first, Message message) {
        return route(host, first, message, new Matching(message, maxSteps, Arguments::ofHeaders));
    }

    private Route route(VirtualHost host, Exchange first, Message message, Matching matching) {
        try {
            if (!Delay.awaitsDelayedExchange(message.headers())) {
                return new Route(follow(host, first, matching, exchange -> false), List.of());
            }
            List<Exchange> delayed = new ArrayList<>();
            List<Queue> reached = follow(host, first, matching, exchange -> exchange.delays() && delayed.add(exchange));
            return new Route(
                    reached,
                    delayed.stream()
                            .map(exchange ->
                                    new Route.Detour(exchange, follow(host, exchange, matching, next -> false)))
                            .toList());
        } finally {
            budget.spend(matching.steps());
        }
    }

    private List<Queue> follow(VirtualHost host, Exchange first, Matching matching, Predicate<Exchange> stopsAt) {
        List<Queue> reached = new ArrayList<>(1);
        Itinerary itinerary = new Itinerary(first);
        for (Exchange exchange = first; exchange != null; exchange = itinerary.next()) {
            if (exchange.isDefault()) {
                matching.count(matching.routingKeys().size());
                matching.routingKeys().forEach(name -> addQueue(host, name, reached));
                continue;
            }
            if (stopsAt.test(exchange)) {
                continue;
            }
            exchange.match(matching);
            boolean leadsOn = false;
            for (Binding binding : matching.matches()) {
                // A binding outlives its destination for the few turns that it takes to remove them all.
                Destination destination = binding.destination();
                leadsOn |= destination.isQueue()
                        ? addQueue(host, destination.name(), reached)
                        : itinerary.add(host.findExchange(destination.name()));
            }
            String alternate = exchange.alternate();
            if (!leadsOn && alternate != null) {
                itinerary.add(host.findExchange(alternate));
            }
        }
        return reached.size() < 2 ? reached : new ArrayList<>(new LinkedHashSet<>(reached));
    }

    private boolean addQueue(VirtualHost host, String name, List<Queue> reached) {
        Queue queue = queues.find(host.name(), name);
        if (queue != null) {
            reached.add(queue);
        }
        return queue != null;
    }

    /** The exchanges still to visit. Most messages see only the first, and pay nothing for this. */
    private static final class Itinerary {
        private final Exchange first;
        private @Nullable Set<Exchange> seen;
        private @Nullable ArrayDeque<Exchange> ahead;

        Itinerary(Exchange first) {
            this.first = first;
        }

        boolean add(@Nullable Exchange exchange) {
            if (seen == null || ahead == null) {
                seen = new HashSet<>(Set.of(first));
                ahead = new ArrayDeque<>();
            }
            if (exchange != null && seen.add(exchange)) {
                ahead.addLast(exchange);
            }
            return exchange != null;
        }

        @Nullable
        Exchange next() {
            return ahead == null ? null : ahead.pollFirst();
        }
    }
}

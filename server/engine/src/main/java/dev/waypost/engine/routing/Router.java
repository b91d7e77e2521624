package dev.waypost.engine.routing;

import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.Delay;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.metadata.Exchange;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.metadata.match.MatchContext;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueRegistry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds the queues that a message reaches from an exchange: each once, however many bindings lead to it. */
public final class Router {
    /** The steps of one message take a few tens of milliseconds at most. */
    private static final long MIN_STEP_LIMIT = 1_000_000;

    private static final long STEPS_PER_BINDING = 5;

    private final QueueRegistry queues;
    private final LongConsumer spendSteps;
    private final long maxSteps;

    public Router(QueueRegistry queues, LongConsumer spendSteps, int maxBindings) {
        this.queues = queues;
        this.spendSteps = spendSteps;
        this.maxSteps = Math.max(MIN_STEP_LIMIT, STEPS_PER_BINDING * maxBindings);
    }

    /** Refuses a message that would take too many steps. */
    public Route route(VirtualHost host, Exchange first, Message message) {
        return route(host, first, message, new MatchContext(message, maxSteps, ArgumentReader::lenient));
    }

    /** Routes a client's publish. Also refuses a wrong value in a header that a binding reads. */
    public Route routePublished(VirtualHost host, Exchange first, Message message) {
        return route(host, first, message, new MatchContext(message, maxSteps, ArgumentReader::ofHeaders));
    }

    private Route route(VirtualHost host, Exchange first, Message message, MatchContext context) {
        try {
            if (!Delay.awaitsDelayedExchange(message.headers())) {
                return new Route(follow(host, first, context, exchange -> false), List.of());
            }
            List<Exchange> delayed = new ArrayList<>();
            List<Queue> reached =
                    follow(host, first, context, exchange -> exchange.isDelayed() && delayed.add(exchange));
            return new Route(
                    reached,
                    delayed.stream()
                            .map(exchange ->
                                    new Route.DelayedHop(exchange, follow(host, exchange, context, next -> false)))
                            .toList());
        } finally {
            spendSteps.accept(context.steps());
        }
    }

    private List<Queue> follow(VirtualHost host, Exchange first, MatchContext context, Predicate<Exchange> stopsAt) {
        List<Queue> reached = new ArrayList<>(1);
        ExchangesToVisit toVisit = new ExchangesToVisit(first);
        for (Exchange exchange = first; exchange != null; exchange = toVisit.next()) {
            if (exchange.isDefault()) {
                context.countSteps(context.routingKeys().size());
                context.routingKeys().forEach(name -> addQueue(host, name, reached));
                continue;
            }
            if (stopsAt.test(exchange)) {
                continue;
            }
            exchange.match(context);
            boolean leadsOn = false;
            for (Binding binding : context.matches()) {
                // A binding outlives its destination for the few turns that it takes to remove them all.
                BindingDestination destination = binding.destination();
                leadsOn |= destination.isQueue()
                        ? addQueue(host, destination.name(), reached)
                        : toVisit.add(host.findExchange(destination.name()));
            }
            String alternate = exchange.alternate();
            if (!leadsOn && alternate != null) {
                toVisit.add(host.findExchange(alternate));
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
    private static final class ExchangesToVisit {
        private final Exchange first;
        private @Nullable Set<Exchange> seen;
        private @Nullable ArrayDeque<Exchange> ahead;

        ExchangesToVisit(Exchange first) {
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

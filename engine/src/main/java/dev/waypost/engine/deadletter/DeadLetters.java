package dev.waypost.engine.deadletter;

import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Notes;
import dev.waypost.engine.message.Properties;
import dev.waypost.engine.message.Property;
import dev.waypost.engine.queue.Cause;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueSettings;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.queue.Standing;
import dev.waypost.engine.route.Arrival;
import dev.waypost.engine.route.Router;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.engine.topology.Exchange;
import dev.waypost.engine.topology.Topology;
import dev.waypost.engine.topology.VirtualHost;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sends dying messages to their queue's dead-letter exchange. */
public final class DeadLetters {
    private final Topology topology;
    private final Queues queues;
    private final Router router;
    private final Shelf shelf;
    private final Schedule schedule;

    public DeadLetters(Topology topology, Queues queues, Router router, Shelf shelf, Schedule schedule) {
        this.topology = topology;
        this.queues = queues;
        this.router = router;
        this.shelf = shelf;
        this.schedule = schedule;
    }

    /** Sends the message that has been dying longest, if there is one and it is in memory. */
    public boolean sendOne(Queue queue) {
        if (queue.dying().isEmpty()) {
            return false;
        }
        Map.Entry<Place, Cause> oldest = queue.dying().entrySet().iterator().next();
        Place place = oldest.getKey();
        Message message = shelf.take(
                queue, place.entry(), () -> queue.dying().keySet().stream().map(Place::entry));
        if (message == null) {
            return false;
        }
        send(queue, message, oldest.getValue());
        queues.move(queue, place, Standing.GONE, Cause.DEAD_LETTERED);
        return true;
    }

    /** A dead letter enters even a queue that rejects publishes: no publisher is left to be told, so it would be lost. */
    public void send(Queue from, Message message, Cause cause) {
        VirtualHost host = topology.host(from.host());
        String exchangeName = from.settings().deadLetterExchange();
        Exchange exchange = exchangeName == null ? null : host.findExchange(exchangeName);
        if (exchange == null) {
            return;
        }
        Deaths deaths = Deaths.of(message).after(from, message, cause, schedule.nowMillis());
        Message letter = letter(message, deaths, exchange, from.settings().deadLetterRoutingKey());
        List<Queue> targets = router.route(host, exchange, letter).stream()
                .filter(target -> !deaths.wouldCycle(target))
                .toList();
        if (!targets.isEmpty()) {
            Arrival arrival = new Arrival(shelf.put(letter), letter.properties().priority(), QueueSettings.NONE);
            targets.forEach(target -> arrival.enter(target, queues, schedule.nowMillis()));
        }
    }

    private static Message letter(Message message, Deaths deaths, Exchange exchange, @Nullable String routingKey) {
        Properties properties =
                message.properties().without(Property.EXPIRATION).withHeaders(deaths.writeTo(message.headers()));
        Notes notes = message.notes().afterDeadLettering();
        return routingKey == null
                ? message.redirected(exchange.name(), message.routingKey(), properties, notes)
                : message.redirected(exchange.name(), routingKey, properties, notes.withFurtherKeys(List.of()));
    }
}

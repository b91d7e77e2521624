package dev.waypost.http.rates;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.engine.api.view.Counter;
import dev.waypost.engine.api.view.ExchangeView;
import dev.waypost.engine.api.view.HostView;
import dev.waypost.engine.api.view.MessageCounters;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.http.json.Json;
import java.util.List;

/** RabbitMQ's {@code message_stats}: each count since the start, and beside it the rate of the last few seconds. */
public final class MessageStats {
    private static final Stat DROPPED = new Stat("drop_unroutable", Counter.DROPPED);
    private static final Stat RETURNED = new Stat("return_unroutable", Counter.RETURNED);
    private static final Stat UNROUTABLE = new Stat("unroutable", List.of(Counter.DROPPED, Counter.RETURNED));
    private static final Stat DELIVERED = new Stat("deliver_get", Counter.DELIVERED);
    private static final Stat ACKED = new Stat("ack", Counter.ACKED);
    private static final Stat REDELIVERED = new Stat("redeliver", Counter.REDELIVERED);

    private static final List<Stat> OF_QUEUE =
            List.of(new Stat("publish", Counter.ENQUEUED), DELIVERED, ACKED, REDELIVERED);
    private static final List<Stat> OF_EXCHANGE = List.of(new Stat("publish_in", Counter.PUBLISHED), UNROUTABLE);
    private static final List<Stat> OF_HOST = List.of(
            new Stat("publish", Counter.PUBLISHED), DELIVERED, ACKED, REDELIVERED, DROPPED, RETURNED, UNROUTABLE);

    private record Stat(String name, List<Counter> counts) {
        Stat(String name, Counter counter) {
            this(name, List.of(counter));
        }
    }

    private MessageStats() {}

    public static ObjectNode of(QueueView queue, RateSnapshot rates) {
        return json(OF_QUEUE, List.of(queue.counters()), List.of(rates.of(queue)));
    }

    public static ObjectNode of(ExchangeView exchange, RateSnapshot rates) {
        return json(OF_EXCHANGE, List.of(exchange.counters()), List.of(rates.of(exchange)));
    }

    public static ObjectNode of(List<HostView> hosts, RateSnapshot rates) {
        return json(
                OF_HOST,
                hosts.stream().map(HostView::counters).toList(),
                hosts.stream().map(rates::of).toList());
    }

    static double rounded(double value) {
        return Math.rint(value * 10) / 10;
    }

    private static ObjectNode json(List<Stat> stats, List<MessageCounters> counterSets, List<CounterDelta> deltas) {
        ObjectNode json = Json.object();
        for (Stat stat : stats) {
            long total = 0;
            double rate = 0;
            for (Counter counter : stat.counts()) {
                for (int i = 0; i < counterSets.size(); i++) {
                    total += counterSets.get(i).of(counter);
                    rate += deltas.get(i).perSecond(counter);
                }
            }
            json.put(stat.name(), total).putObject(stat.name() + "_details").put("rate", rounded(rate));
        }
        return json;
    }
}

package dev.waypost.http.rates;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.engine.tally.Count;
import dev.waypost.engine.tally.Tally;
import dev.waypost.engine.view.ExchangeView;
import dev.waypost.engine.view.HostView;
import dev.waypost.engine.view.QueueView;
import dev.waypost.http.json.Json;
import java.util.List;

/** RabbitMQ's {@code message_stats}: each count since the start, and beside it the rate of the last few seconds. */
public final class MessageStats {
    private static final Stat DROPPED = new Stat("drop_unroutable", Count.DROPPED);
    private static final Stat RETURNED = new Stat("return_unroutable", Count.RETURNED);
    private static final Stat UNROUTABLE = new Stat("unroutable", List.of(Count.DROPPED, Count.RETURNED));
    private static final Stat DELIVERED = new Stat("deliver_get", Count.DELIVERED);
    private static final Stat ACKED = new Stat("ack", Count.ACKED);
    private static final Stat REDELIVERED = new Stat("redeliver", Count.REDELIVERED);

    private static final List<Stat> OF_QUEUE =
            List.of(new Stat("publish", Count.ENQUEUED), DELIVERED, ACKED, REDELIVERED);
    private static final List<Stat> OF_EXCHANGE = List.of(new Stat("publish_in", Count.PUBLISHED), UNROUTABLE);
    private static final List<Stat> OF_HOST =
            List.of(new Stat("publish", Count.PUBLISHED), DELIVERED, ACKED, REDELIVERED, DROPPED, RETURNED, UNROUTABLE);

    private record Stat(String name, List<Count> counts) {
        Stat(String name, Count count) {
            this(name, List.of(count));
        }
    }

    private MessageStats() {}

    public static ObjectNode of(QueueView queue, Rates rates) {
        return json(OF_QUEUE, List.of(queue.tally()), List.of(rates.of(queue)));
    }

    public static ObjectNode of(ExchangeView exchange, Rates rates) {
        return json(OF_EXCHANGE, List.of(exchange.tally()), List.of(rates.of(exchange)));
    }

    public static ObjectNode of(List<HostView> hosts, Rates rates) {
        return json(
                OF_HOST,
                hosts.stream().map(HostView::tally).toList(),
                hosts.stream().map(rates::of).toList());
    }

    static double rounded(double value) {
        return Math.rint(value * 10) / 10;
    }

    private static ObjectNode json(List<Stat> stats, List<Tally> tallies, List<Change> changes) {
        ObjectNode json = Json.object();
        for (Stat stat : stats) {
            long total = 0;
            double rate = 0;
            for (Count count : stat.counts()) {
                for (int i = 0; i < tallies.size(); i++) {
                    total += tallies.get(i).of(count);
                    rate += changes.get(i).perSecond(count);
                }
            }
            json.put(stat.name(), total).putObject(stat.name() + "_details").put("rate", rounded(rate));
        }
        return json;
    }
}

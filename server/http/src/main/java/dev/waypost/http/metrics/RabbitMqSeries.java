package dev.waypost.http.metrics;

import dev.waypost.engine.tally.Count;
import dev.waypost.engine.view.QueueView;
import dev.waypost.http.management.Management;
import dev.waypost.http.metrics.Exposition.Labelled;
import java.io.IOException;
import java.util.List;

/** The main series as RabbitMQ's Prometheus plugin names and labels them per object, for alerts written against it. */
final class RabbitMqSeries {
    private static final String[] BY_PROTOCOL = {"protocol", "amqp091"};
    private static final String[] BY_QUEUE_TYPE = {"protocol", "amqp091", "queue_type", "rabbit_classic_queue"};

    private RabbitMqSeries() {}

    static void write(Scrape scrape, Exposition out) throws IOException {
        writeBroker(scrape, out);
        writeTotals(scrape, out);
        List<Labelled<QueueView>> queues = scrape.queues();
        out.gauge(
                "rabbitmq_queue_messages",
                "Ready, unacked, retrying and blocked messages",
                queues,
                QueueView::messages);
        out.gauge("rabbitmq_queue_messages_ready", "Messages that a consumer can have", queues, QueueView::ready);
        out.gauge("rabbitmq_queue_messages_unacked", "Messages that consumers hold", queues, QueueView::unacked);
        out.gauge("rabbitmq_queue_consumers", "Consumers", queues, QueueView::consumers);
    }

    private static void writeBroker(Scrape scrape, Exposition out) throws IOException {
        // RabbitMQ's own rules join every series with this one.
        out.info(
                "rabbitmq_identity",
                "The node and its cluster",
                "rabbitmq_node",
                scrape.cluster().leader(),
                "rabbitmq_cluster",
                Management.CLUSTER,
                "rabbitmq_endpoint",
                "per-object");
        out.gauge(
                "rabbitmq_disk_space_available_bytes",
                "Free space on the data folder's disk",
                scrape.disk().freeBytes());
        out.gauge(
                "rabbitmq_disk_space_available_limit_bytes",
                "The setting min-free-disk",
                scrape.disk().minFreeBytes());
        out.gauge(
                "rabbitmq_alarms_free_disk_space_watermark",
                "1 while publishers are blocked",
                scrape.disk().hasAlarm() ? 1 : 0);
        out.gauge(
                "rabbitmq_connections", "Open connections", scrape.connections().size());
        out.gauge("rabbitmq_channels", "Open channels", scrape.channelCount());
        out.gauge("rabbitmq_consumers", "Consumers", scrape.consumerCount());
        out.gauge("rabbitmq_queues", "Queues", scrape.queues().size());
    }

    private static void writeTotals(Scrape scrape, Exposition out) throws IOException {
        String prefix = "rabbitmq_global_messages_";
        out.counter(prefix + "received", "Messages published", scrape.total(Count.PUBLISHED), BY_PROTOCOL);
        out.counter(prefix + "routed", "Messages that entered a queue", scrape.total(Count.ENQUEUED), BY_PROTOCOL);
        out.counter(
                prefix + "unroutable_dropped",
                "Unroutable, and not mandatory",
                scrape.total(Count.DROPPED),
                BY_PROTOCOL);
        out.counter(
                prefix + "unroutable_returned", "Unroutable, and sent back", scrape.total(Count.RETURNED), BY_PROTOCOL);
        out.counter(prefix + "delivered", "Deliveries", scrape.total(Count.DELIVERED), BY_QUEUE_TYPE);
        out.counter(
                prefix + "redelivered",
                "Those after a message's first",
                scrape.total(Count.REDELIVERED),
                BY_QUEUE_TYPE);
        out.counter(prefix + "acknowledged", "Acks", scrape.total(Count.ACKED), BY_QUEUE_TYPE);
    }
}

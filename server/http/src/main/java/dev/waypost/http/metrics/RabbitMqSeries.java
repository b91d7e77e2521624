package dev.waypost.http.metrics;

import dev.waypost.engine.api.view.Counter;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.http.management.ManagementApi;
import dev.waypost.http.metrics.PrometheusWriter.Labelled;
import java.io.IOException;
import java.util.List;

/** The main series as RabbitMQ's Prometheus plugin names and labels them per object, for alerts written against it. */
final class RabbitMqSeries {
    private static final String[] BY_PROTOCOL = {"protocol", "amqp091"};
    private static final String[] BY_QUEUE_TYPE = {"protocol", "amqp091", "queue_type", "rabbit_classic_queue"};

    private RabbitMqSeries() {}

    static void write(MetricsSnapshot snapshot, PrometheusWriter out) throws IOException {
        writeBroker(snapshot, out);
        writeTotals(snapshot, out);
        List<Labelled<QueueView>> queues = snapshot.queues();
        out.gauge(
                "rabbitmq_queue_messages",
                "Ready, unacked, retrying and blocked messages",
                queues,
                QueueView::messages);
        out.gauge("rabbitmq_queue_messages_ready", "Messages that a consumer can have", queues, QueueView::ready);
        out.gauge("rabbitmq_queue_messages_unacked", "Messages that consumers hold", queues, QueueView::unacked);
        out.gauge("rabbitmq_queue_consumers", "Consumers", queues, QueueView::consumers);
    }

    private static void writeBroker(MetricsSnapshot snapshot, PrometheusWriter out) throws IOException {
        // RabbitMQ's own rules join every series with this one.
        out.info(
                "rabbitmq_identity",
                "The node and its cluster",
                "rabbitmq_node",
                snapshot.cluster().leader(),
                "rabbitmq_cluster",
                ManagementApi.CLUSTER,
                "rabbitmq_endpoint",
                "per-object");
        out.gauge(
                "rabbitmq_disk_space_available_bytes",
                "Free space on the data folder's disk",
                snapshot.freeDiskBytes());
        out.gauge(
                "rabbitmq_disk_space_available_limit_bytes", "The setting min-free-disk", snapshot.minFreeDiskBytes());
        out.gauge(
                "rabbitmq_alarms_free_disk_space_watermark",
                "1 while publishers are blocked",
                snapshot.hasDiskAlarm() ? 1 : 0);
        out.gauge(
                "rabbitmq_connections",
                "Open connections",
                snapshot.connections().size());
        out.gauge("rabbitmq_channels", "Open channels", snapshot.channelCount());
        out.gauge("rabbitmq_consumers", "Consumers", snapshot.consumerCount());
        out.gauge("rabbitmq_queues", "Queues", snapshot.queues().size());
    }

    private static void writeTotals(MetricsSnapshot snapshot, PrometheusWriter out) throws IOException {
        String prefix = "rabbitmq_global_messages_";
        out.counter(prefix + "received", "Messages published", snapshot.total(Counter.PUBLISHED), BY_PROTOCOL);
        out.counter(prefix + "routed", "Messages that entered a queue", snapshot.total(Counter.ENQUEUED), BY_PROTOCOL);
        out.counter(
                prefix + "unroutable_dropped",
                "Unroutable, and not mandatory",
                snapshot.total(Counter.DROPPED),
                BY_PROTOCOL);
        out.counter(
                prefix + "unroutable_returned",
                "Unroutable, and sent back",
                snapshot.total(Counter.RETURNED),
                BY_PROTOCOL);
        out.counter(prefix + "delivered", "Deliveries", snapshot.total(Counter.DELIVERED), BY_QUEUE_TYPE);
        out.counter(
                prefix + "redelivered",
                "Those after a message's first",
                snapshot.total(Counter.REDELIVERED),
                BY_QUEUE_TYPE);
        out.counter(prefix + "acknowledged", "Acks", snapshot.total(Counter.ACKED), BY_QUEUE_TYPE);
    }
}

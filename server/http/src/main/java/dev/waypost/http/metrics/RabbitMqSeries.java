package dev.waypost.http.metrics;

import static java.util.Objects.requireNonNull;

import dev.waypost.broker.cluster.ResourceAlarms;
import dev.waypost.broker.cluster.ResourceUsage;
import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.engine.api.view.Counter;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.http.management.ManagementApi;
import dev.waypost.http.metrics.PrometheusWriter.PerItem;
import java.io.IOException;

/** The main series as RabbitMQ's Prometheus plugin names and labels them per object, for alerts written against it. */
record RabbitMqSeries(MetricsSnapshot snapshot, PrometheusWriter out) {
    private static final String[] BY_PROTOCOL = {"protocol", "amqp091"};
    private static final String[] BY_QUEUE_TYPE = {"protocol", "amqp091", "queue_type", "rabbit_classic_queue"};

    void write() throws IOException {
        writeBroker();
        writeTotals();
        PerItem<QueueView> queues = out.perQueue(snapshot.queues());
        queues.gauge("rabbitmq_queue_messages", "Ready, unacked, retrying and blocked messages", QueueView::messages);
        queues.gauge("rabbitmq_queue_messages_ready", "Messages that a consumer can have", QueueView::ready);
        queues.gauge("rabbitmq_queue_messages_unacked", "Messages that consumers hold", QueueView::unacked);
        queues.gauge("rabbitmq_queue_consumers", "Consumers", QueueView::consumers);
    }

    private void writeBroker() throws IOException {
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
        ResourceAlarms resources = snapshot.resources();
        ResourceUsage own = requireNonNull(resources.ownUsage());
        out.gauge("rabbitmq_disk_space_available_bytes", "Free space on the data folder's disk", own.freeDiskBytes());
        out.gauge("rabbitmq_disk_space_available_limit_bytes", "The setting min-free-disk", own.minFreeDiskBytes());
        out.gauge(
                "rabbitmq_alarms_free_disk_space_watermark",
                "1 while any node is low on disk",
                resources.isRaised(AlarmKind.LOW_DISK) ? 1 : 0);
        out.gauge(
                "rabbitmq_alarms_memory_used_watermark",
                "1 while any node is low on memory",
                resources.isRaised(AlarmKind.LOW_MEMORY) ? 1 : 0);
        out.gauge(
                "rabbitmq_connections",
                "Open connections",
                snapshot.connections().size());
        out.gauge("rabbitmq_channels", "Open channels", snapshot.channelCount());
        out.gauge("rabbitmq_consumers", "Consumers", snapshot.consumerCount());
        out.gauge("rabbitmq_queues", "Queues", snapshot.queues().size());
    }

    private void writeTotals() throws IOException {
        total("received", "Messages published", Counter.PUBLISHED, BY_PROTOCOL);
        total("routed", "Messages that entered a queue", Counter.ENQUEUED, BY_PROTOCOL);
        total("unroutable_dropped", "Unroutable, and not mandatory", Counter.DROPPED, BY_PROTOCOL);
        total("unroutable_returned", "Unroutable, and sent back", Counter.RETURNED, BY_PROTOCOL);
        total("delivered", "Deliveries", Counter.DELIVERED, BY_QUEUE_TYPE);
        total("redelivered", "Those after a message's first", Counter.REDELIVERED, BY_QUEUE_TYPE);
        total("acknowledged", "Acks", Counter.ACKED, BY_QUEUE_TYPE);
    }

    private void total(String name, String help, Counter counter, String[] labels) throws IOException {
        out.counter("rabbitmq_global_messages_" + name, help, snapshot.total(counter), labels);
    }
}

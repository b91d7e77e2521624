package dev.waypost.http.metrics;

import dev.waypost.broker.Version;
import dev.waypost.engine.api.budget.ClientBudgets;
import dev.waypost.engine.api.budget.WorkMemory;
import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.engine.api.view.Counter;
import dev.waypost.engine.api.view.HostView;
import dev.waypost.engine.api.view.MessageCounters;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.engine.api.view.StateMemoryView;
import dev.waypost.engine.api.view.WaitTimeBuckets;
import dev.waypost.http.metrics.PrometheusWriter.Labelled;
import dev.waypost.http.webhook.WebhookStatus;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The series under Waypost's own names. */
final class WaypostSeries {
    private WaypostSeries() {}

    static void write(MetricsSnapshot snapshot, PrometheusWriter out) throws IOException {
        writeBroker(snapshot, out);
        writeBudgets(snapshot.budgets(), out);
        writeStateMemory(snapshot.stateMemory(), out);
        writeDepths(snapshot, out);
        writeTraffic(
                snapshot.queues().stream()
                        .filter(queue -> hasHadTraffic(queue.subject().counters()))
                        .toList(),
                out);
        out.counter(
                "waypost_exchange_messages_published",
                "Messages published to the exchange",
                snapshot.exchanges(),
                exchange -> exchange.counters().of(Counter.PUBLISHED));
        out.counter(
                "waypost_exchange_messages_unroutable",
                "Those that reached no queue",
                snapshot.exchanges(),
                exchange -> exchange.counters().unroutable());
        out.histogram(
                "waypost_latency_seconds",
                "From entering a queue to the first delivery, in buckets that are 10% apart",
                snapshot.hosts().stream()
                        .filter(host -> host.counters().of(Counter.DELIVERED) > 0)
                        .map(host -> Labelled.of(host.counters(), "vhost", host.name()))
                        .toList(),
                WaypostSeries::buckets,
                counters -> seconds(counters.waitSumMillis()));
        out.gauge(
                "waypost_webhook_up",
                "1 if the webhook is consuming",
                snapshot.webhooks(),
                status -> status.problem() == null ? 1 : 0);
        out.counter(
                "waypost_webhook_requests",
                "Requests that the webhook made",
                snapshot.webhooks(),
                WebhookStatus::requests);
        out.counter("waypost_webhook_failures", "Those that failed", snapshot.webhooks(), WebhookStatus::failures);
    }

    private static void writeBroker(MetricsSnapshot snapshot, PrometheusWriter out) throws IOException {
        out.info("waypost_build", "The broker's version", "version", Version.CURRENT);
        out.gauge("waypost_disk_free_bytes", "Free space on the data folder's disk", snapshot.freeDiskBytes());
        out.gauge("waypost_disk_free_limit_bytes", "The setting min-free-disk", snapshot.minFreeDiskBytes());
        out.gauge("waypost_disk_alarm", "1 while publishers are blocked", snapshot.hasDiskAlarm() ? 1 : 0);
        out.gauge(
                "waypost_alarms",
                "How many alarms of this kind are raised",
                Stream.of(AlarmKind.values())
                        .map(kind -> Labelled.of(kind, "kind", kind.label()))
                        .toList(),
                kind -> snapshot.alarms().stream()
                        .filter(alarm -> alarm.kind() == kind)
                        .count());
        Runtime jvm = Runtime.getRuntime();
        out.gauge(
                "waypost_heap_used_bytes",
                "The JVM's heap in use, garbage included",
                jvm.totalMemory() - jvm.freeMemory());
        out.gauge("waypost_heap_max_bytes", "The most that it can grow to", jvm.maxMemory());
        out.gauge(
                "waypost_connections",
                "Open connections",
                snapshot.connections().size());
        out.gauge("waypost_queues", "Queues", snapshot.queues().size());
        out.gauge("waypost_messages_delayed", "Messages that are not due yet", snapshot.sumOfHosts(HostView::delayed));
        out.gauge(
                "waypost_messages_prepared",
                "Two-phase messages that the broker still asks about",
                snapshot.sumOfHosts(HostView::prepared));
        out.gauge(
                "waypost_messages_undecided",
                "Those whose checks have run out",
                snapshot.sumOfHosts(HostView::undecided));
        out.counter("waypost_messages_published", "Messages published", snapshot.total(Counter.PUBLISHED));
        out.counter(
                "waypost_messages_unroutable",
                "Those that reached no queue",
                snapshot.total(Counter.DROPPED) + snapshot.total(Counter.RETURNED));
    }

    private static void writeStateMemory(StateMemoryView usage, PrometheusWriter out) throws IOException {
        List<Labelled<Long>> hosts = usage.bytesByHost().entrySet().stream()
                .map(host -> Labelled.of(host.getValue(), "vhost", host.getKey()))
                .toList();
        out.gauge("waypost_state_memory_used_bytes", "Memory for topology, keys and ids", hosts, Long::longValue);
        out.gauge("waypost_state_memory_limit_bytes", "The setting max-state-memory", usage.limitBytes());
    }

    private static void writeBudgets(ClientBudgets budgets, PrometheusWriter out) throws IOException {
        WorkMemory memory = budgets.memory();
        out.gauge("waypost_work_memory_used_bytes", "Memory for clients' work in progress", memory.usedBytes());
        out.gauge("waypost_work_memory_limit_bytes", "The setting max-work-memory", memory.limitBytes());
        out.counter(
                "waypost_work_memory_closed_clients",
                "Connections and requests that were ended for it",
                memory.closedCount());
        out.gauge(
                "waypost_client_descriptors_used",
                "File descriptors of clients and webhooks",
                budgets.descriptors().openCount());
        out.gauge(
                "waypost_client_descriptors_limit",
                "How many they may have",
                budgets.descriptors().limit());
    }

    private static void writeDepths(MetricsSnapshot snapshot, PrometheusWriter out) throws IOException {
        List<Labelled<QueueView>> queues = snapshot.queues();
        out.gauge("waypost_queue_messages_ready", "Messages that a consumer can have", queues, QueueView::ready);
        out.gauge("waypost_queue_messages_unacked", "Messages that consumers hold", queues, QueueView::unacked);
        out.gauge("waypost_queue_messages_retrying", "Messages that wait after a failure", queues, QueueView::retrying);
        out.gauge(
                "waypost_queue_messages_blocked", "Messages that wait for their order key", queues, QueueView::blocked);
        out.gauge(
                "waypost_queue_messages_delayed",
                "Messages for the queue that are not due yet",
                queues,
                QueueView::delayed);
        out.gauge(
                "waypost_queue_messages_dead",
                "Dead letters among the queue's messages",
                queues,
                QueueView::deadLetters);
        out.gauge("waypost_queue_blocked_keys", "Order keys for which messages wait", queues, QueueView::blockedKeys);
        out.gauge("waypost_queue_consumers", "Consumers", queues, QueueView::consumers);
        out.gauge(
                "waypost_queue_oldest_message_age_seconds",
                "Since the oldest message entered; 0 if there is none",
                queues,
                queue -> ageOfOldest(queue, snapshot.atMillis()));
    }

    private static void writeTraffic(List<Labelled<QueueView>> queues, PrometheusWriter out) throws IOException {
        out.counter("waypost_queue_messages_published", "Messages that entered", queues, counted(Counter.ENQUEUED));
        out.counter("waypost_queue_messages_delivered", "Deliveries", queues, counted(Counter.DELIVERED));
        out.counter(
                "waypost_queue_messages_redelivered",
                "Those after a message's first",
                queues,
                counted(Counter.REDELIVERED));
        out.counter("waypost_queue_messages_acked", "Acks", queues, counted(Counter.ACKED));
        out.counter(
                "waypost_queue_messages_failed",
                "Failures that were followed by a retry",
                queues,
                counted(Counter.FAILED));
        out.counter(
                "waypost_queue_messages_died",
                "Messages rejected, or at their delivery limit",
                queues,
                counted(Counter.DIED));
        out.counter("waypost_queue_messages_expired", "Messages that expired", queues, counted(Counter.EXPIRED));
        out.counter(
                "waypost_queue_messages_overflowed",
                "Messages dropped or refused for the queue's length",
                queues,
                counted(Counter.OVERFLOWED));
        out.counter(
                "waypost_queue_messages_duplicate", "Repeats that were not queued", queues, counted(Counter.DUPLICATE));
        out.histogram(
                "waypost_queue_latency_seconds",
                "From entering the queue to the first delivery",
                queues,
                queue -> buckets(queue.counters()),
                queue -> seconds(queue.counters().waitSumMillis()));
    }

    private static boolean hasHadTraffic(MessageCounters counters) {
        return Arrays.stream(Counter.values()).anyMatch(counter -> counters.of(counter) > 0);
    }

    /** NaN until the engine has read the oldest message's time from disk. */
    private static double ageOfOldest(QueueView queue, long nowMillis) {
        Long enteredAtMillis = queue.oldestEnteredAtMillis();
        if (enteredAtMillis == null) {
            return queue.messages() == 0 ? 0 : Double.NaN;
        }
        return seconds(Math.max(0, nowMillis - enteredAtMillis));
    }

    private static ClassicHistogramBuckets buckets(MessageCounters counters) {
        WaitTimeBuckets buckets = counters.buckets();
        return ClassicHistogramBuckets.of(
                IntStream.range(0, buckets.count())
                        .mapToDouble(bucket -> buckets.boundMillis(bucket) / 1000)
                        .toArray(),
                IntStream.range(0, buckets.count()).mapToLong(counters::waitsIn).toArray());
    }

    private static ToLongFunction<QueueView> counted(Counter counter) {
        return queue -> queue.counters().of(counter);
    }

    private static double seconds(long millis) {
        return millis / 1000.0;
    }
}

package dev.waypost.http.metrics;

import dev.waypost.broker.Version;
import dev.waypost.engine.alarm.AlarmKind;
import dev.waypost.engine.budget.ClientBudgets;
import dev.waypost.engine.budget.StateMemory;
import dev.waypost.engine.budget.WorkMemory;
import dev.waypost.engine.tally.Count;
import dev.waypost.engine.tally.Tally;
import dev.waypost.engine.tally.WaitBuckets;
import dev.waypost.engine.view.HostView;
import dev.waypost.engine.view.QueueView;
import dev.waypost.http.metrics.Exposition.Labelled;
import dev.waypost.http.webhook.Report;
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

    static void write(Scrape scrape, Exposition out) throws IOException {
        writeBroker(scrape, out);
        writeBudgets(scrape.budgets(), out);
        writeStateMemory(scrape.stateMemory(), out);
        writeDepths(scrape, out);
        writeTraffic(
                scrape.queues().stream()
                        .filter(queue -> hasHadTraffic(queue.subject().tally()))
                        .toList(),
                out);
        out.counter(
                "waypost_exchange_messages_published",
                "Messages published to the exchange",
                scrape.exchanges(),
                exchange -> exchange.tally().of(Count.PUBLISHED));
        out.counter(
                "waypost_exchange_messages_unroutable",
                "Those that reached no queue",
                scrape.exchanges(),
                exchange -> exchange.tally().unroutable());
        out.histogram(
                "waypost_latency_seconds",
                "From entering a queue to the first delivery, in buckets that are 10% apart",
                scrape.hosts().stream()
                        .filter(host -> host.tally().of(Count.DELIVERED) > 0)
                        .map(host -> Labelled.of(host.tally(), "vhost", host.name()))
                        .toList(),
                WaypostSeries::buckets,
                tally -> seconds(tally.waitSumMillis()));
        out.gauge(
                "waypost_webhook_up",
                "1 if the webhook is consuming",
                scrape.webhooks(),
                report -> report.problem() == null ? 1 : 0);
        out.counter("waypost_webhook_requests", "Requests that the webhook made", scrape.webhooks(), Report::requests);
        out.counter("waypost_webhook_failures", "Those that failed", scrape.webhooks(), Report::failures);
    }

    private static void writeBroker(Scrape scrape, Exposition out) throws IOException {
        out.info("waypost_build", "The broker's version", "version", Version.CURRENT);
        out.gauge(
                "waypost_disk_free_bytes",
                "Free space on the data folder's disk",
                scrape.disk().freeBytes());
        out.gauge(
                "waypost_disk_free_limit_bytes",
                "The setting min-free-disk",
                scrape.disk().minFreeBytes());
        out.gauge(
                "waypost_disk_alarm",
                "1 while publishers are blocked",
                scrape.disk().hasAlarm() ? 1 : 0);
        out.gauge(
                "waypost_alarms",
                "How many alarms of this kind are raised",
                Stream.of(AlarmKind.values())
                        .map(kind -> Labelled.of(kind, "kind", kind.label()))
                        .toList(),
                kind -> scrape.alarms().stream()
                        .filter(alarm -> alarm.kind() == kind)
                        .count());
        out.gauge(
                "waypost_heap_used_bytes",
                "The JVM's heap in use, garbage included",
                Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory());
        out.gauge(
                "waypost_heap_max_bytes",
                "The most that it can grow to",
                Runtime.getRuntime().maxMemory());
        out.gauge(
                "waypost_connections", "Open connections", scrape.connections().size());
        out.gauge("waypost_queues", "Queues", scrape.queues().size());
        out.gauge("waypost_messages_delayed", "Messages that are not due yet", scrape.overHosts(HostView::delayed));
        out.gauge(
                "waypost_messages_prepared",
                "Two-phase messages that the broker still asks about",
                scrape.overHosts(HostView::prepared));
        out.gauge(
                "waypost_messages_undecided", "Those whose checks have run out", scrape.overHosts(HostView::undecided));
        out.counter("waypost_messages_published", "Messages published", scrape.total(Count.PUBLISHED));
        out.counter(
                "waypost_messages_unroutable",
                "Those that reached no queue",
                scrape.total(Count.DROPPED) + scrape.total(Count.RETURNED));
    }

    private static void writeStateMemory(StateMemory.Usage usage, Exposition out) throws IOException {
        List<Labelled<Long>> hosts = usage.bytesByHost().entrySet().stream()
                .map(host -> Labelled.of(host.getValue(), "vhost", host.getKey()))
                .toList();
        out.gauge("waypost_state_memory_used_bytes", "Memory for topology, keys and ids", hosts, Long::longValue);
        out.gauge("waypost_state_memory_limit_bytes", "The setting max-state-memory", usage.limitBytes());
    }

    private static void writeBudgets(ClientBudgets budgets, Exposition out) throws IOException {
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

    private static void writeDepths(Scrape scrape, Exposition out) throws IOException {
        List<Labelled<QueueView>> queues = scrape.queues();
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
                queue -> ageOfOldest(queue, scrape.atMillis()));
    }

    private static void writeTraffic(List<Labelled<QueueView>> queues, Exposition out) throws IOException {
        out.counter("waypost_queue_messages_published", "Messages that entered", queues, counted(Count.ENQUEUED));
        out.counter("waypost_queue_messages_delivered", "Deliveries", queues, counted(Count.DELIVERED));
        out.counter(
                "waypost_queue_messages_redelivered",
                "Those after a message's first",
                queues,
                counted(Count.REDELIVERED));
        out.counter("waypost_queue_messages_acked", "Acks", queues, counted(Count.ACKED));
        out.counter(
                "waypost_queue_messages_failed",
                "Failures that were followed by a retry",
                queues,
                counted(Count.FAILED));
        out.counter(
                "waypost_queue_messages_died",
                "Messages rejected, or at their delivery limit",
                queues,
                counted(Count.DIED));
        out.counter("waypost_queue_messages_expired", "Messages that expired", queues, counted(Count.EXPIRED));
        out.counter(
                "waypost_queue_messages_overflowed",
                "Messages dropped or refused for the queue's length",
                queues,
                counted(Count.OVERFLOWED));
        out.counter(
                "waypost_queue_messages_duplicate", "Repeats that were not queued", queues, counted(Count.DUPLICATE));
        out.histogram(
                "waypost_queue_latency_seconds",
                "From entering the queue to the first delivery",
                queues,
                queue -> buckets(queue.tally()),
                queue -> seconds(queue.tally().waitSumMillis()));
    }

    private static boolean hasHadTraffic(Tally tally) {
        return Arrays.stream(Count.values()).anyMatch(count -> tally.of(count) > 0);
    }

    /** NaN until the engine has read the oldest message's time from disk. */
    private static double ageOfOldest(QueueView queue, long nowMillis) {
        Long enteredAtMillis = queue.oldestEnteredAtMillis();
        if (enteredAtMillis == null) {
            return queue.messages() == 0 ? 0 : Double.NaN;
        }
        return seconds(Math.max(0, nowMillis - enteredAtMillis));
    }

    private static ClassicHistogramBuckets buckets(Tally tally) {
        WaitBuckets buckets = tally.buckets();
        return ClassicHistogramBuckets.of(
                IntStream.range(0, buckets.count())
                        .mapToDouble(bucket -> buckets.boundMillis(bucket) / 1000)
                        .toArray(),
                IntStream.range(0, buckets.count()).mapToLong(tally::waitsIn).toArray());
    }

    private static ToLongFunction<QueueView> counted(Count count) {
        return queue -> queue.tally().of(count);
    }

    private static double seconds(long millis) {
        return millis / 1000.0;
    }
}

package dev.waypost.http.metrics;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.waypost.broker.cluster.ClusterMember;
import dev.waypost.broker.cluster.ClusterView;
import dev.waypost.engine.api.view.Alarm;
import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.engine.api.view.Counter;
import dev.waypost.engine.api.view.ExchangeView;
import dev.waypost.engine.api.view.HostView;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.engine.api.view.StateMemoryView;
import dev.waypost.http.metrics.PrometheusWriter.PerItem;
import dev.waypost.http.webhook.WebhookStatus;
import io.prometheus.metrics.model.snapshots.Labels;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** The leader's series under Waypost's own names. */
record WaypostSeries(MetricsSnapshot snapshot, PrometheusWriter out) {
    void write() throws IOException {
        writeBroker();
        writeStateMemory(snapshot.stateMemory());
        writeDepths();
        writeTraffic();
        writeExchanges();
        writeHostLatencies();
        writeWebhooks();
        writeCluster(snapshot.cluster());
    }

    private void writeBroker() throws IOException {
        Map<AlarmKind, Long> raised = Stream.concat(snapshot.alarms().stream(), snapshot.resources().all().stream())
                .collect(groupingBy(Alarm::kind, counting()));
        out.perItem(List.of(AlarmKind.values()), kind -> Labels.of("kind", kind.label()))
                .gauge(
                        "waypost_alarms",
                        "How many alarms of this kind are raised",
                        kind -> raised.getOrDefault(kind, 0L));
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

    private void writeStateMemory(StateMemoryView usage) throws IOException {
        out.perItem(List.copyOf(usage.bytesByHost().entrySet()), host -> Labels.of("vhost", host.getKey()))
                .gauge("waypost_state_memory_used_bytes", "Memory for topology, keys and ids", Map.Entry::getValue);
        out.gauge("waypost_state_memory_limit_bytes", "The setting max-state-memory", usage.limitBytes());
    }

    private void writeDepths() throws IOException {
        PerItem<QueueView> queues = out.perQueue(snapshot.queues());
        queues.gauge("waypost_queue_messages_ready", "Messages that a consumer can have", QueueView::ready);
        queues.gauge("waypost_queue_messages_unacked", "Messages that consumers hold", QueueView::unacked);
        queues.gauge("waypost_queue_messages_retrying", "Messages that wait after a failure", QueueView::retrying);
        queues.gauge("waypost_queue_messages_blocked", "Messages that wait for their order key", QueueView::blocked);
        queues.gauge(
                "waypost_queue_messages_delayed", "Messages for the queue that are not due yet", QueueView::delayed);
        queues.gauge("waypost_queue_messages_dead", "Dead letters among the queue's messages", QueueView::deadLetters);
        queues.gauge("waypost_queue_blocked_keys", "Order keys for which messages wait", QueueView::blockedKeys);
        queues.gauge("waypost_queue_consumers", "Consumers", QueueView::consumers);
        queues.gauge(
                "waypost_queue_oldest_message_age_seconds",
                "Since the oldest message entered; 0 if there is none",
                queue -> ageOfOldest(queue, snapshot.atMillis()));
    }

    private void writeTraffic() throws IOException {
        PerItem<QueueView> queues = out.perQueue(
                snapshot.queues().stream().filter(WaypostSeries::hasHadTraffic).toList());
        queues.counter("waypost_queue_messages_published", "Messages that entered", counted(Counter.ENQUEUED));
        queues.counter("waypost_queue_messages_delivered", "Deliveries", counted(Counter.DELIVERED));
        queues.counter(
                "waypost_queue_messages_redelivered", "Those after a message's first", counted(Counter.REDELIVERED));
        queues.counter("waypost_queue_messages_acked", "Acks", counted(Counter.ACKED));
        queues.counter(
                "waypost_queue_messages_failed", "Failures that were followed by a retry", counted(Counter.FAILED));
        queues.counter(
                "waypost_queue_messages_died", "Messages rejected, or at their delivery limit", counted(Counter.DIED));
        queues.counter("waypost_queue_messages_expired", "Messages that expired", counted(Counter.EXPIRED));
        queues.counter(
                "waypost_queue_messages_overflowed",
                "Messages dropped or refused for the queue's length",
                counted(Counter.OVERFLOWED));
        queues.counter("waypost_queue_messages_duplicate", "Repeats that were not queued", counted(Counter.DUPLICATE));
        queues.latencies(
                "waypost_queue_latency_seconds", "From entering the queue to the first delivery", QueueView::counters);
    }

    private void writeExchanges() throws IOException {
        PerItem<ExchangeView> exchanges = out.perItem(
                snapshot.exchanges(),
                each -> Labels.of(
                        "vhost", each.host(), "exchange", each.declaration().name()));
        exchanges.counter(
                "waypost_exchange_messages_published",
                "Messages published to the exchange",
                exchange -> exchange.counters().of(Counter.PUBLISHED));
        exchanges.counter(
                "waypost_exchange_messages_unroutable",
                "Those that reached no queue",
                exchange -> exchange.counters().unroutable());
    }

    private void writeHostLatencies() throws IOException {
        List<HostView> active = snapshot.hosts().stream()
                .filter(host -> host.counters().of(Counter.DELIVERED) > 0)
                .toList();
        out.perItem(active, host -> Labels.of("vhost", host.name()))
                .latencies(
                        "waypost_latency_seconds",
                        "From entering a queue to the first delivery, in buckets that are 10% apart",
                        HostView::counters);
    }

    private void writeWebhooks() throws IOException {
        PerItem<WebhookStatus> webhooks = out.perItem(
                snapshot.webhooks(),
                each -> Labels.of(
                        "vhost", each.id().host(), "webhook", each.id().name()));
        webhooks.gauge("waypost_webhook_up", "1 if the webhook is consuming", each -> each.problem() == null ? 1 : 0);
        webhooks.counter("waypost_webhook_requests", "Requests that the webhook made", WebhookStatus::requests);
        webhooks.counter("waypost_webhook_failures", "Those that failed", WebhookStatus::failures);
    }

    private void writeCluster(ClusterView view) throws IOException {
        record MemberRole(ClusterMember member, ClusterMember.Role role) {}
        List<MemberRole> roles = view.members().stream()
                .flatMap(member -> Stream.of(ClusterMember.Role.values()).map(role -> new MemberRole(member, role)))
                .toList();
        out.perItem(roles, each -> Labels.of("member", each.member.name(), "role", each.role.toString()))
                .gauge(
                        "waypost_cluster_member_role",
                        "1 for the role that the member has, 0 for the others",
                        each -> each.member.role() == each.role ? 1 : 0);
        out.perItem(view.members(), member -> Labels.of("member", member.name()))
                .gauge("waypost_cluster_member_lag", "Entries of the replicated log that it lacks", ClusterMember::lag);
        out.gauge("waypost_cluster_feature_level", "The level that the data has reached", snapshot.featureLevel());
    }

    private static boolean hasHadTraffic(QueueView queue) {
        return Stream.of(Counter.values()).anyMatch(counter -> queue.counters().of(counter) > 0);
    }

    /** NaN until the engine has read the oldest message's time from disk. */
    private static double ageOfOldest(QueueView queue, long nowMillis) {
        Long enteredAtMillis = queue.oldestEnteredAtMillis();
        if (enteredAtMillis == null) {
            return queue.messages() == 0 ? 0 : Double.NaN;
        }
        return Math.max(0, nowMillis - enteredAtMillis) / 1000.0;
    }

    private static ToDoubleFunction<QueueView> counted(Counter counter) {
        return queue -> queue.counters().of(counter);
    }
}

package dev.waypost.http.attention;

import static dev.waypost.http.attention.Words.count;
import static dev.waypost.http.attention.Words.plural;
import static java.util.stream.Collectors.groupingBy;

import dev.waypost.broker.cluster.ClusterView;
import dev.waypost.broker.cluster.Member;
import dev.waypost.engine.alarm.Alarm;
import dev.waypost.engine.view.ExchangeView;
import dev.waypost.engine.view.HostView;
import dev.waypost.engine.view.QueueView;
import dev.waypost.engine.webhook.Webhook;
import dev.waypost.http.attention.Concern.Kind;
import dev.waypost.http.rates.Rates;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The broker's state at about one moment, as far as one user may see it. Finds the problems in that state. */
record Survey(
        long atMillis,
        boolean hasDiskAlarm,
        ClusterView cluster,
        List<Alarm> alarms,
        List<HostView> hosts,
        List<QueueView> queues,
        List<ExchangeView> exchanges,
        List<WebhookState> webhooks,
        Rates rates) {

    /**
     * A webhook and its status.
     *
     * @param reason why it is not running; null for a user who may not see its URL, which the reason can contain
     */
    record WebhookState(
            Webhook webhook,
            long backlog,
            String state,
            @Nullable String reason) {}

    List<Concern> worstFirst() {
        return Stream.of(disk(), nodes(), raisedAlarms(), undecided(), failingWebhooks(), ofQueues(), unroutable())
                .flatMap(concerns -> concerns)
                .sorted(Concern.WORST_FIRST)
                .toList();
    }

    private Stream<Concern> disk() {
        return hasDiskAlarm
                ? Stream.of(
                        new Concern(Kind.LOW_DISK, null, null, 0, "Publishers are blocked until there is room again"))
                : Stream.empty();
    }

    private Stream<Concern> nodes() {
        boolean isCritical = cluster.spareNodes() < 1;
        Kind kind = isCritical ? Kind.QUORUM_CRITICAL : Kind.NODE_UNREACHABLE;
        String text = isCritical ? "Unreachable. If one more node fails, the cluster stops" : "Unreachable";
        return cluster.members().stream()
                .filter(member -> member.role() == Member.Role.UNREACHABLE)
                .map(member -> new Concern(kind, null, member.name(), 0, text));
    }

    private Stream<Concern> raisedAlarms() {
        return alarms.stream()
                .map(alarm -> new Concern(Kind.ALARM, alarm.host(), alarm.queue(), 0, alarm.text(), alarm.id()));
    }

    private Stream<Concern> undecided() {
        return hosts.stream()
                .filter(host -> host.undecided() > 0)
                .map(host -> new Concern(
                        Kind.UNDECIDED,
                        host.name(),
                        null,
                        host.undecided(),
                        plural(host.undecided(), "prepared message") + " got no answer to any check"));
    }

    private Stream<Concern> failingWebhooks() {
        return webhooks.stream()
                .filter(each -> !each.state().equals("running"))
                .map(each -> new Concern(
                        Kind.WEBHOOK,
                        each.webhook().host(),
                        each.webhook().name(),
                        each.backlog(),
                        "It is %s, with %s waiting in %s%s"
                                .formatted(
                                        each.state(),
                                        count(each.backlog()),
                                        each.webhook().queue(),
                                        each.reason() == null ? "" : ": " + each.reason())));
    }

    private Stream<Concern> ofQueues() {
        return queues.stream()
                .filter(queue -> queue.messages() > 0)
                .flatMap(queue -> new QueueConcerns(queue, rates.growthPerSecond(queue), atMillis).all());
    }

    private Stream<Concern> unroutable() {
        Map<String, List<ExchangeView>> byHost = exchanges.stream().collect(groupingBy(ExchangeView::host));
        return hosts.stream()
                .filter(host -> byHost.containsKey(host.name()))
                .flatMap(host -> UnroutableConcerns.of(host, byHost.getOrDefault(host.name(), List.of()), rates));
    }
}

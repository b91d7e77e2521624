package dev.waypost.http.attention;

import static dev.waypost.http.attention.ProblemText.count;
import static dev.waypost.http.attention.ProblemText.plural;
import static java.util.stream.Collectors.groupingBy;

import dev.waypost.broker.cluster.ClusterMember;
import dev.waypost.broker.cluster.ClusterView;
import dev.waypost.engine.api.definition.Webhook;
import dev.waypost.engine.api.view.Alarm;
import dev.waypost.engine.api.view.ExchangeView;
import dev.waypost.engine.api.view.HostView;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.http.attention.Problem.Kind;
import dev.waypost.http.rates.RateSnapshot;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The broker's state at about one moment, as far as one user may see it. Finds the problems in that state. */
record HealthSnapshot(
        long atMillis,
        boolean hasDiskAlarm,
        ClusterView cluster,
        List<Alarm> alarms,
        List<HostView> hosts,
        List<QueueView> queues,
        List<ExchangeView> exchanges,
        List<WebhookState> webhooks,
        RateSnapshot rates) {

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

    List<Problem> problemsWorstFirst() {
        return Stream.of(
                        lowDisk(),
                        unreachableNodes(),
                        raisedAlarms(),
                        undecided(),
                        failingWebhooks(),
                        queueProblems(),
                        unroutable())
                .flatMap(problems -> problems)
                .sorted(Problem.WORST_FIRST)
                .toList();
    }

    private Stream<Problem> lowDisk() {
        return hasDiskAlarm
                ? Stream.of(
                        new Problem(Kind.LOW_DISK, null, null, 0, "Publishers are blocked until there is room again"))
                : Stream.empty();
    }

    private Stream<Problem> unreachableNodes() {
        boolean isCritical = cluster.spareNodes() < 1;
        Kind kind = isCritical ? Kind.QUORUM_CRITICAL : Kind.NODE_UNREACHABLE;
        String text = isCritical ? "Unreachable. If one more node fails, the cluster stops" : "Unreachable";
        return cluster.members().stream()
                .filter(member -> member.role() == ClusterMember.Role.UNREACHABLE)
                .map(member -> new Problem(kind, null, member.name(), 0, text));
    }

    private Stream<Problem> raisedAlarms() {
        return alarms.stream()
                .map(alarm -> new Problem(Kind.ALARM, alarm.host(), alarm.queue(), 0, alarm.text(), alarm.id()));
    }

    private Stream<Problem> undecided() {
        return hosts.stream()
                .filter(host -> host.undecided() > 0)
                .map(host -> new Problem(
                        Kind.UNDECIDED,
                        host.name(),
                        null,
                        host.undecided(),
                        plural(host.undecided(), "prepared message") + " got no answer to any check"));
    }

    private Stream<Problem> failingWebhooks() {
        return webhooks.stream()
                .filter(each -> !each.state().equals("running"))
                .map(each -> new Problem(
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

    private Stream<Problem> queueProblems() {
        return queues.stream()
                .filter(queue -> queue.messages() > 0)
                .flatMap(queue -> new QueueDiagnosis(queue, rates.growthPerSecond(queue), atMillis).problems());
    }

    private Stream<Problem> unroutable() {
        Map<String, List<ExchangeView>> byHost = exchanges.stream().collect(groupingBy(ExchangeView::host));
        return hosts.stream()
                .filter(host -> byHost.containsKey(host.name()))
                .flatMap(host -> UnroutableDiagnosis.of(host, byHost.getOrDefault(host.name(), List.of()), rates));
    }
}

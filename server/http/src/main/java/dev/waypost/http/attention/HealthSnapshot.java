package dev.waypost.http.attention;

import static dev.waypost.http.attention.ProblemText.count;
import static dev.waypost.http.attention.ProblemText.plural;
import static java.util.stream.Collectors.groupingBy;

import dev.waypost.broker.cluster.ClusterMember;
import dev.waypost.broker.cluster.ClusterView;
import dev.waypost.engine.api.definition.Webhook;
import dev.waypost.engine.api.view.Alarm;
import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.engine.api.view.ExchangeView;
import dev.waypost.engine.api.view.HostView;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.http.attention.Problem.Kind;
import dev.waypost.http.rates.RateSnapshot;
import dev.waypost.http.webhook.WebhookStatus;
import dev.waypost.http.webhook.WebhookSupervisor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The broker's state at about one moment, as far as one user may see it. Finds the problems in that state.
 *
 * @param maySeeWebhookUrls whether to say why a webhook is not running, since the reason can contain its URL
 */
record HealthSnapshot(
        long atMillis,
        List<Alarm> resourceAlarms,
        ClusterView cluster,
        List<Alarm> alarms,
        List<HostView> hosts,
        List<QueueView> queues,
        List<ExchangeView> exchanges,
        List<Webhook> webhooks,
        Map<WebhookSupervisor.Id, WebhookStatus> webhookStatuses,
        boolean maySeeWebhookUrls,
        RateSnapshot rates) {

    List<Problem> problemsWorstFirst() {
        return Stream.of(
                        lowResources(),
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

    private Stream<Problem> lowResources() {
        return resourceAlarms.stream()
                .map(alarm -> new Problem(
                        alarm.kind() == AlarmKind.LOW_DISK ? Kind.LOW_DISK : Kind.LOW_MEMORY,
                        null,
                        cluster.members().size() == 1 ? null : alarm.node(),
                        0,
                        alarm.text()));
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
        Map<List<String>, Long> backlogs = new HashMap<>();
        queues.stream()
                .filter(queue -> queue.messages() > 0)
                .forEach(queue -> backlogs.put(List.of(queue.host(), queue.name()), queue.messages()));
        return webhooks.stream()
                .flatMap(webhook ->
                        problemOf(webhook, backlogs.getOrDefault(List.of(webhook.host(), webhook.queue()), 0L)));
    }

    private Stream<Problem> problemOf(Webhook webhook, long backlog) {
        WebhookStatus status = webhookStatuses.get(WebhookSupervisor.Id.of(webhook));
        String state = status == null ? null : status.state();
        if (status == null || "running".equals(state)) {
            return Stream.empty();
        }
        String reason = status.problem() == null ? status.lastError() : status.problem();
        String text = "It is %s, with %s waiting in %s".formatted(state, count(backlog), webhook.queue());
        String detail = maySeeWebhookUrls && reason != null ? ": " + reason : "";
        return Stream.of(new Problem(Kind.WEBHOOK, webhook.host(), webhook.name(), backlog, text + detail));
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

package dev.waypost.http.management;

import dev.waypost.engine.api.view.HostView;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.http.listing.JsonShape;
import java.util.List;
import java.util.function.ToLongFunction;

/** The message counts of some virtual hosts, added up. */
record MessageTotals(List<HostView> hosts, List<QueueView> queues) {
    static final JsonShape<MessageTotals> SHAPE = new JsonShape<MessageTotals>()
            .number("messages", totals -> totals.sum(QueueView::messages))
            .number("messages_ready", totals -> totals.sum(QueueView::ready))
            .number("messages_unacknowledged", totals -> totals.sum(QueueView::unacked))
            // Summed by host and not by queue: a delayed message may be bound for several queues, or for none.
            .number("messages_delayed", totals -> totals.sumOfHosts(HostView::delayed))
            .number("messages_prepared", totals -> totals.sumOfHosts(HostView::prepared))
            .number("messages_undecided", totals -> totals.sumOfHosts(HostView::undecided))
            .number("messages_retrying", totals -> totals.sum(QueueView::retrying))
            .number("messages_blocked", totals -> totals.sum(QueueView::blocked))
            .number("messages_dead", totals -> totals.sum(QueueView::deadLetters))
            .number("blocked_keys", totals -> totals.sum(QueueView::blockedKeys));

    long sumOfHosts(ToLongFunction<HostView> count) {
        return hosts.stream().mapToLong(count).sum();
    }

    long sum(ToLongFunction<QueueView> count) {
        return queues.stream().mapToLong(count).sum();
    }
}

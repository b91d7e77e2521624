package dev.waypost.bench.faults;

import dev.waypost.bench.cluster.Guarantee;
import java.util.List;
import java.util.Set;

/**
 * What a client did or saw, or what was done to the cluster. An action is recorded before it is taken, and an
 * observation after it is made, so the order of a history never makes an effect seem to precede its cause.
 */
sealed interface HistoryEvent {
    /** A message that was not confirmed is sent again as the next copy. The first is copy 0. */
    record Sent(PlannedMessage message, int copy, String node) implements HistoryEvent {}

    record Confirmed(long number, int copy, String node) implements HistoryEvent {}

    /** A consumer is about to subscribe, on a connection of its own. */
    record Subscribing(long connection) implements HistoryEvent {}

    /** {@code failures} is the broker's {@code x-delivery-count}. */
    record Delivered(long number, int copy, int failures, boolean isIntact, long connection, String node)
            implements HistoryEvent {}

    record Acked(long number) implements HistoryEvent {}

    /** From here until {@link Healing}, these nodes are a minority that is partitioned from the rest. */
    record CutOff(Set<String> nodes) implements HistoryEvent {}

    record Healing() implements HistoryEvent {}

    /** A violation that was seen as it happened. */
    record Broken(Guarantee guarantee, String evidence) implements HistoryEvent {}

    record FaultBegun(Fault fault, List<String> nodesLeaderFirst) implements HistoryEvent {}

    /** For the person who reads the history. */
    record Remark(String text) implements HistoryEvent {}
}

package dev.waypost.bench.cluster;

import java.util.Set;

/**
 * What a client did or saw, or what was done to the cluster. An action is recorded before it is taken, and an
 * observation after it is made, so the order of a history never makes an effect seem to precede its cause.
 */
sealed interface Event {
    /** A message that was not confirmed is sent again as the next copy. The first is copy 0. */
    record Sent(Parcel parcel, int copy, String node) implements Event {}

    record Confirmed(long number, int copy, String node) implements Event {}

    /** A consumer is about to subscribe, on a connection of its own. */
    record Subscribing(long connection) implements Event {}

    /** {@code failures} is the broker's {@code x-delivery-count}. */
    record Delivered(long number, int copy, int failures, boolean isIntact, long connection, String node)
            implements Event {}

    record Acked(long number) implements Event {}

    /** From here until {@link Healing}, these nodes are a minority that is partitioned from the rest. */
    record CutOff(Set<String> nodes) implements Event {}

    record Healing() implements Event {}

    /** For the person who reads the history. */
    record Remark(String text) implements Event {}
}

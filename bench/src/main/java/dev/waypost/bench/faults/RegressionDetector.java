package dev.waypost.bench.faults;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Detects a delivery that goes back to an earlier message of its key, or to a lower count of failures. A late arrival
 * proves nothing, since a delivery can sit in a paused node or a cut link while the broker moves on. A delivery was
 * surely made after another only if it came on the same connection, or on a connection that subscribed later.
 */
final class RegressionDetector {
    private static final Comparator<Step> PROGRESS =
            Comparator.comparingLong(Step::number).thenComparingInt(Step::failures);

    private final Map<Object, NavigableMap<Step, List<Observation>>> byKeyOrNumber = new HashMap<>();
    private final Map<Long, Long> subscribedAt = new HashMap<>();
    private long ticks;

    private record Step(long number, int failures) {}

    private record Observation(long at, long connection) {}

    void subscribing(long connection) {
        subscribedAt.put(connection, ticks++);
    }

    /** Returns false if the delivery was surely made after a delivery that had progressed further. */
    boolean add(PlannedMessage message, HistoryEvent.Delivered delivery) {
        var steps = byKeyOrNumber.computeIfAbsent(
                requireNonNullElse(message.key(), message.number()), unused -> new TreeMap<>(PROGRESS));
        Step step = new Step(message.number(), delivery.failures());
        steps.computeIfAbsent(step, unused -> new ArrayList<>()).add(new Observation(ticks++, delivery.connection()));
        long subscribed = requireNonNull(subscribedAt.get(delivery.connection()));
        return steps.tailMap(step, false).values().stream()
                .flatMap(List::stream)
                .noneMatch(further -> further.connection() == delivery.connection() || further.at() < subscribed);
    }
}

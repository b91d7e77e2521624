package dev.waypost.bus.internal.store.outbox;

import dev.waypost.bus.internal.thread.Deadline;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Computes the pause of rows that could not be sent, for one thread. However many such rows a topic has, they are
 * retried at about 200 a second, which leaves the relay time for other topics. A row that gets through ends the pause
 * of its topic's other rows.
 */
final class TopicBackOff {
    static final Duration FIRST_PAUSE = Duration.ofMillis(250);

    private static final Logger LOG = LoggerFactory.getLogger(TopicBackOff.class);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);
    private static final Duration PAUSE_PER_ROW = Duration.ofMillis(5);
    private static final Duration WARNING_INTERVAL = Duration.ofMinutes(5);
    private static final Duration WAKE_INTERVAL = Duration.ofSeconds(5);

    private final Map<String, Deadline> busyUntil = new HashMap<>();
    private final Map<String, Deadline> nextWarning = new HashMap<>();
    private final Map<String, Deadline> nextWake = new HashMap<>();
    private final Set<String> recovered = new HashSet<>();

    /** Returns how long the row is to wait. */
    Duration failed(OutboxRow row, String reason) {
        String topic = row.envelope().topic();
        if (nextWarning.putIfAbsent(topic, Deadline.in(WARNING_INTERVAL)) == null) {
            LOG.warn("Message {} on {} waits in the outbox: {}", row.envelope().id(), topic, reason);
        }
        var queued =
                busyUntil.getOrDefault(topic, Deadline.in(Duration.ZERO)).left().plus(PAUSE_PER_ROW);
        busyUntil.put(topic, Deadline.in(queued));
        var own = Collections.min(List.of(FIRST_PAUSE.multipliedBy(1L << Math.min(row.attempts(), 20)), LONGEST_PAUSE));
        // Whole seconds, since rows with equal pauses share a statement.
        return Collections.max(List.of(own, Duration.ofSeconds(queued.toSeconds())));
    }

    void succeeded(OutboxRow row) {
        String topic = row.envelope().topic();
        if (row.attempts() > 0 && nextWake.putIfAbsent(topic, Deadline.in(WAKE_INTERVAL)) == null) {
            busyUntil.remove(topic);
            recovered.add(topic);
        }
    }

    /** The topics on which a retry has succeeded since the last call, so their other rows need not wait. */
    List<String> takeRecovered() {
        Stream.of(busyUntil, nextWarning, nextWake)
                .forEach(times -> times.values().removeIf(Deadline::hasPassed));
        var topics = List.copyOf(recovered);
        recovered.clear();
        return topics;
    }
}

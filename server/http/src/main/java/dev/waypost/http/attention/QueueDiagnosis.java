package dev.waypost.http.attention;

import static dev.waypost.http.attention.ProblemText.count;
import static dev.waypost.http.attention.ProblemText.plural;

import dev.waypost.engine.api.definition.SystemQueues;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.http.attention.Problem.Kind;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds a queue's problems: its dead letters, and the likeliest cause of its backlog. */
final class QueueDiagnosis {
    /** In a busy queue some keys always wait for a moment, and a consumer may be restarting. */
    private static final Duration GRACE_PERIOD = Duration.ofSeconds(30);

    private static final Duration MAX_AGE = Duration.ofMinutes(5);
    /** A backlog of this size without a consumer is reported with no grace period. */
    private static final long LARGE_BACKLOG = 1000;

    private final QueueView queue;
    private final double growthPerSecond;
    private final Duration oldestAge;

    QueueDiagnosis(QueueView queue, double growthPerSecond, long nowMillis) {
        this.queue = queue;
        this.growthPerSecond = growthPerSecond;
        long enteredAtMillis = Objects.requireNonNullElse(queue.oldestEnteredAtMillis(), nowMillis);
        oldestAge = Duration.ofMillis(Math.max(0, nowMillis - enteredAtMillis));
    }

    Stream<Problem> problems() {
        return Stream.concat(Stream.ofNullable(backlog()), Stream.ofNullable(deadLetters()));
    }

    private @Nullable Problem backlog() {
        // Undecided messages are reported as a problem of their own.
        if (queue.backlog() == 0 || SystemQueues.isNamedAs(queue.name(), SystemQueues.UNDECIDED)) {
            return null;
        }
        boolean grows = growthPerSecond > 0;
        boolean persists = grows || oldestAge.compareTo(GRACE_PERIOD) > 0;
        if (queue.consumers() == 0
                && queue.ready() > queue.deadLetters()
                && (persists || queue.backlog() >= LARGE_BACKLOG)) {
            return backlog(Kind.NO_CONSUMER, "No consumer");
        }
        if (queue.blockedKeys() > 0 && persists) {
            return backlog(
                    Kind.STUCK_KEYS,
                    plural(queue.blocked(), "message") + " behind " + plural(queue.blockedKeys(), "order key"));
        }
        if (grows) {
            return backlog(Kind.GROWING, "Consumers do not keep up");
        }
        return oldestAge.compareTo(MAX_AGE) > 0 ? backlog(Kind.BEHIND, "Behind") : null;
    }

    private Problem backlog(Kind kind, String cause) {
        String text = cause + "; " + count(queue.backlog()) + " waiting";
        if (growthPerSecond > 0) {
            text += ", growing by " + count(Math.round(growthPerSecond * 60)) + " a minute";
        }
        if (oldestAge.toSeconds() > 0) {
            text += ", the oldest for " + ProblemText.age(oldestAge);
        }
        return new Problem(kind, queue.host(), queue.name(), queue.backlog(), text);
    }

    private @Nullable Problem deadLetters() {
        long deadLetters = queue.deadLetters();
        return deadLetters == 0
                ? null
                : new Problem(
                        Kind.DEAD_LETTERS, queue.host(), queue.name(), deadLetters, plural(deadLetters, "dead letter"));
    }
}

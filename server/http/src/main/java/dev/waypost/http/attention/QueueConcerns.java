package dev.waypost.http.attention;

import static dev.waypost.http.attention.Words.count;
import static dev.waypost.http.attention.Words.plural;

import dev.waypost.engine.queue.OwnQueues;
import dev.waypost.engine.view.QueueView;
import dev.waypost.http.attention.Concern.Kind;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds a queue's problems: its dead letters, and the likeliest cause of its backlog. */
final class QueueConcerns {
    /** In a busy queue some keys always wait for a moment, and a consumer may be restarting. */
    private static final Duration BRIEF = Duration.ofSeconds(30);

    private static final Duration TOO_LONG = Duration.ofMinutes(5);
    /** A backlog of this size without a consumer is reported with no grace period. */
    private static final long MANY = 1000;

    private final QueueView queue;
    private final double growthPerSecond;
    private final Duration oldest;

    QueueConcerns(QueueView queue, double growthPerSecond, long nowMillis) {
        this.queue = queue;
        this.growthPerSecond = growthPerSecond;
        long enteredAtMillis = Objects.requireNonNullElse(queue.oldestEnteredAtMillis(), nowMillis);
        oldest = Duration.ofMillis(Math.max(0, nowMillis - enteredAtMillis));
    }

    Stream<Concern> all() {
        return Stream.concat(Stream.ofNullable(backlog()), Stream.ofNullable(deadLetters()));
    }

    private @Nullable Concern backlog() {
        // Undecided messages are reported as a problem of their own.
        if (queue.backlog() == 0 || queue.name().equals(OwnQueues.UNDECIDED)) {
            return null;
        }
        boolean grows = growthPerSecond > 0;
        boolean lasts = grows || oldest.compareTo(BRIEF) > 0;
        if (queue.consumers() == 0 && queue.ready() > queue.deadLetters() && (lasts || queue.backlog() >= MANY)) {
            return backlog(Kind.NO_CONSUMER, "No consumer");
        }
        if (queue.blockedKeys() > 0 && lasts) {
            return backlog(
                    Kind.STUCK_KEYS,
                    plural(queue.blocked(), "message") + " behind " + plural(queue.blockedKeys(), "order key"));
        }
        if (grows) {
            return backlog(Kind.GROWING, "Consumers do not keep up");
        }
        return oldest.compareTo(TOO_LONG) > 0 ? backlog(Kind.BEHIND, "Behind") : null;
    }

    private Concern backlog(Kind kind, String cause) {
        String text = cause + "; " + count(queue.backlog()) + " waiting";
        if (growthPerSecond > 0) {
            text += ", growing by " + count(Math.round(growthPerSecond * 60)) + " a minute";
        }
        if (oldest.toSeconds() > 0) {
            text += ", the oldest for " + Words.age(oldest);
        }
        return new Concern(kind, queue.host(), queue.name(), queue.backlog(), text);
    }

    private @Nullable Concern deadLetters() {
        long letters = queue.deadLetters();
        return letters == 0
                ? null
                : new Concern(Kind.DEAD_LETTERS, queue.host(), queue.name(), letters, plural(letters, "dead letter"));
    }
}

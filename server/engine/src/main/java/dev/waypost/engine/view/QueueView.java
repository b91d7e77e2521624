package dev.waypost.engine.view;

import dev.waypost.engine.policy.Policy;
import dev.waypost.engine.queue.QueueDeclaration;
import dev.waypost.engine.queue.QueueSettings;
import dev.waypost.engine.tally.Tally;
import org.jspecify.annotations.Nullable;

/**
 * A queue at one moment.
 *
 * @param delayed would have reached this queue when they were published, and are not due yet
 * @param deadLetters how many of the queued messages came from dying in a queue
 * @param deadQueue NAME.dead, if there is such a queue
 * @param oldestEnteredAtMillis over all but delayed messages; null for none, or until the disk has answered
 */
public record QueueView(
        long id,
        String host,
        QueueDeclaration declaration,
        QueueSettings settings,
        @Nullable Policy policy,
        long ready,
        long unacked,
        long retrying,
        long blocked,
        long delayed,
        long deadLetters,
        @Nullable DeadQueue deadQueue,
        long queuedBytes,
        int blockedKeys,
        int consumers,
        @Nullable Long oldestEnteredAtMillis,
        Tally tally) {
    public String name() {
        return declaration.name();
    }

    public long messages() {
        return ready + unacked + retrying + blocked;
    }

    /** The messages that are still to be handled, which dead letters are not. */
    public long backlog() {
        return Math.max(0, messages() - deadLetters);
    }

    public record DeadQueue(String name, long messages) {}
}

package dev.waypost.engine.api.view;

import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.definition.QueueDeclaration;
import org.jspecify.annotations.Nullable;

/**
 * An immutable snapshot of a queue.
 *
 * @param delayed messages that are not due yet, and would have reached this queue when they were published
 * @param deadLetters how many of the queued messages are dead letters
 * @param deadQueue {@code NAME.dead}, if there is such a queue
 * @param oldestEnteredAtMillis over all but delayed messages; null if there are none, or while the index is
 *     being read from disk
 */
public record QueueView(
        long id,
        int shard,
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
        MessageCounters counters) {
    public String name() {
        return declaration.name();
    }

    public long messages() {
        return ready + unacked + retrying + blocked;
    }

    /** The messages that are still to be processed, which excludes dead letters. */
    public long backlog() {
        return Math.max(0, messages() - deadLetters);
    }

    /** With what other shards know better: they may hold delayed messages for this queue, and its dead queue. */
    public QueueView with(long allDelayed, @Nullable DeadQueue dead) {
        return new QueueView(
                id,
                shard,
                host,
                declaration,
                settings,
                policy,
                ready,
                unacked,
                retrying,
                blocked,
                allDelayed,
                deadLetters,
                dead,
                queuedBytes,
                blockedKeys,
                consumers,
                oldestEnteredAtMillis,
                counters);
    }

    public record DeadQueue(String name, long messages) {}
}

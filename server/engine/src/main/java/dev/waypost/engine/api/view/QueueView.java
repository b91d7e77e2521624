package dev.waypost.engine.api.view;

import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.shard.QueueMove;
import org.jspecify.annotations.Nullable;

/**
 * An immutable snapshot of a queue.
 *
 * @param shard where the metadata places it
 * @param isLocal this view is of the shard that serves it
 * @param canMove false for a queue that has to stay on its shard
 * @param copiedCount while it moves, how many of its messages the target has
 * @param delayed messages that are not due yet, and would have reached this queue when they were published
 * @param deadLetters how many of the queued messages are dead letters
 * @param deadQueue {@code NAME.dead}, if there is such a queue
 * @param oldestEnteredAtMillis over all but delayed messages; null if there are none, or while the index is
 *     being read from disk
 */
public record QueueView(
        long id,
        int shard,
        boolean isLocal,
        boolean canMove,
        @Nullable QueueMove move,
        long copiedCount,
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

    /** With what another shard has for this queue: delayed messages, and those of a move. */
    public QueueView plus(QueueView other) {
        return new QueueView(
                id,
                shard,
                isLocal,
                canMove,
                move != null ? move : other.move,
                copiedCount + other.copiedCount,
                host,
                declaration,
                settings,
                policy,
                ready + other.ready,
                unacked + other.unacked,
                retrying + other.retrying,
                blocked + other.blocked,
                delayed + other.delayed,
                deadLetters + other.deadLetters,
                deadQueue,
                queuedBytes + other.queuedBytes,
                blockedKeys,
                consumers + other.consumers,
                oldestEnteredAtMillis,
                counters.plus(other.counters));
    }

    public QueueView with(@Nullable DeadQueue dead) {
        return new QueueView(
                id,
                shard,
                isLocal,
                canMove,
                move,
                copiedCount,
                host,
                declaration,
                settings,
                policy,
                ready,
                unacked,
                retrying,
                blocked,
                delayed,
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

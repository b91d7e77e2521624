package dev.waypost.engine.routing;

import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.fact.ActorRef;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.queue.Queue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A new version of a message that the broker itself sends to queues, through {@link Enqueuer#enqueueCopy}. Each
 * kind of copy has a factory method; once built, all kinds are enqueued in the same way.
 *
 * @param message with annotations that are {@linkplain MessageAnnotations#copiedFrom copied from} the original's
 * @param by the operator or client that asked for the copy; null if the broker decided on it
 * @param isDeadLetterIn the queues in which the copy counts as a dead letter; null unless it is being dead-lettered
 */
public record MessageCopy(
        Message message,
        int priority,
        long ttlMillis,
        @Nullable ActorRef by,
        @Nullable Predicate<Queue> isDeadLetterIn) {
    public static MessageCopy deadLetter(Message message, Predicate<Queue> isDeadLetterIn) {
        return new MessageCopy(message, message.properties().priority(), QueueSettings.NONE, null, isDeadLetterIn);
    }

    public static MessageCopy redrive(Message message, ActorRef by) {
        return resend(message, QueueSettings.NONE, by);
    }

    public static MessageCopy resend(Message message, long ttlMillis, ActorRef by) {
        return new MessageCopy(message, message.properties().priority(), ttlMillis, by, null);
    }

    /** Shows operators a prepared message that nobody has committed or rolled back. */
    public static MessageCopy undecided(Message message) {
        return new MessageCopy(message, 0, QueueSettings.NONE, null, null);
    }
}

package dev.waypost.engine.feature.deadletter;

import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.queue.Queue;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Decides in which queues a dead-lettered message counts as a dead letter, which operators are alerted to and may
 * redrive or discard. Clients also build retries and delays from dead-lettering, and those messages are ordinary
 * work.
 */
public final class DeadLetterClassifier {
    private static final Pattern NAME_FOR_DEAD_LETTERS =
            Pattern.compile("(?<![a-z])(dead(letters?)?|dlq|dlx)(?![a-z])", Pattern.CASE_INSENSITIVE);

    private DeadLetterClassifier() {}

    /** Tells in which queues the message counts as a dead letter: in none, unless it has been dead-lettered. */
    public static Predicate<Queue> of(Message message) {
        if (!message.annotations().deadLettered()) {
            return queue -> false;
        }
        XDeathHeader deaths = XDeathHeader.of(message);
        boolean expiredWithoutConsumers = message.annotations().lineage().expiredWithoutConsumers();
        return queue -> !deaths.diedIn(queue) && (!expiredWithoutConsumers || isForDeadLetters(queue));
    }

    private static boolean isForDeadLetters(Queue queue) {
        return queue.isSystemQueue()
                || NAME_FOR_DEAD_LETTERS.matcher(queue.name()).find();
    }
}

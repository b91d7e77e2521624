package dev.waypost.engine.feature.deadletter;

import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.queue.Queue;
import dev.waypost.store.index.IndexEntry;
import java.util.function.Function;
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

    /** Gives a stored message's index entry for each target queue, marked where it counts as a dead letter. */
    public static Function<Queue, IndexEntry> entriesOf(Message message, IndexEntry stored) {
        if (!message.annotations().deadLettered()) {
            return queue -> stored;
        }
        XDeathHeader deaths = XDeathHeader.of(message);
        return queue -> isDeadLetterIn(message, deaths, queue) ? stored.asDeadLetter() : stored;
    }

    /** Only for a message that has been dead-lettered. */
    public static boolean isDeadLetterIn(Message message, Queue queue) {
        return isDeadLetterIn(message, XDeathHeader.of(message), queue);
    }

    private static boolean isDeadLetterIn(Message message, XDeathHeader deaths, Queue queue) {
        return !deaths.diedIn(queue) && (!message.annotations().lineage().onlyWaited() || isForDeadLetters(queue));
    }

    private static boolean isForDeadLetters(Queue queue) {
        return queue.isSystemQueue()
                || NAME_FOR_DEAD_LETTERS.matcher(queue.name()).find();
    }
}

package dev.waypost.engine.deadletter;

import dev.waypost.engine.message.Message;
import dev.waypost.engine.queue.Queue;
import dev.waypost.store.index.Entry;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Tells in which queues a message that has died counts as a dead letter, which operators are alerted to, and may redrive or
 * discard. Dead-lettering is also how clients build retries and delays, and what comes out of those is work.
 */
public final class DeadLetterMarks {
    private static final Pattern NAME_FOR_DEAD_LETTERS =
            Pattern.compile("(?<![a-z])(dead(letters?)?|dlq|dlx)(?![a-z])", Pattern.CASE_INSENSITIVE);

    private DeadLetterMarks() {}

    /** The entry that a stored message has in each queue. */
    public static Function<Queue, Entry> entriesOf(Message message, Entry stored) {
        if (!message.notes().deadLettered()) {
            return queue -> stored;
        }
        Deaths deaths = Deaths.of(message);
        return queue -> isDeadLetterIn(message, deaths, queue) ? stored.asDeadLetter() : stored;
    }

    /** For a message that has died. */
    public static boolean isDeadLetterIn(Message message, Queue queue) {
        return isDeadLetterIn(message, Deaths.of(message), queue);
    }

    private static boolean isDeadLetterIn(Message message, Deaths deaths, Queue queue) {
        return !deaths.wasIn(queue) && (!message.notes().lineage().onlyWaited() || isForDeadLetters(queue));
    }

    private static boolean isForDeadLetters(Queue queue) {
        return queue.isBrokersOwn()
                || NAME_FOR_DEAD_LETTERS.matcher(queue.name()).find();
    }
}

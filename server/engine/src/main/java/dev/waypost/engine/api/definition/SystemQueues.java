package dev.waypost.engine.api.definition;

import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.queue.QueueFacts;

/**
 * The queues in which the broker keeps messages that have nowhere else to go. Ordinary policies do not apply to them. A
 * queue is a system queue if the broker has declared it, or has put such a message into it.
 */
public final class SystemQueues {
    public static final String UNROUTABLE = "waypost.unroutable";
    public static final String UNDECIDED = "waypost.undecided";
    public static final String DEAD_SUFFIX = ".dead";

    private SystemQueues() {}

    public static String deadQueueOf(String name) {
        return WireStrings.truncate(name, WireStrings.MAX_SHORT_BYTES - DEAD_SUFFIX.length()) + DEAD_SUFFIX;
    }

    /** Whether a queue counts as a system queue until a {@link QueueFacts.OwnerSet} says otherwise. */
    public static boolean isSystemByDefault(QueueDeclaration queue) {
        String name = queue.name();
        return (name.endsWith(DEAD_SUFFIX) || name.equals(UNROUTABLE) || name.equals(UNDECIDED))
                && !queue.exclusive()
                && !queue.autoDelete()
                && queue.arguments().isEmpty();
    }
}

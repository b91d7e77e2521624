package dev.waypost.engine.api.definition;

import dev.waypost.engine.api.access.NamePattern;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.WireStrings;
import org.jspecify.annotations.Nullable;

/**
 * The queues in which the broker keeps messages that have nowhere else to go. Ordinary policies do not apply to them. A
 * queue is a system queue if the broker has declared it, or has put such a message into it.
 */
public final class SystemQueues {
    public static final String UNROUTABLE = "waypost.unroutable";
    public static final String UNDECIDED = "waypost.undecided";
    static final String DEAD_SUFFIX = ".dead";

    /** No client can declare a queue whose name starts with this. */
    private static final String RESERVED_PREFIX = "amq.";

    private SystemQueues() {}

    public static String deadQueueOf(String name) {
        return WireStrings.truncate(name, WireStrings.MAX_SHORT_BYTES - DEAD_SUFFIX.length()) + DEAD_SUFFIX;
    }

    /** Null unless this is the name of a dead queue. */
    public static @Nullable String originOfDeadQueue(String name) {
        return name.endsWith(DEAD_SUFFIX) ? name.substring(0, name.length() - DEAD_SUFFIX.length()) : null;
    }

    /**
     * Whether an existing queue can serve as this system queue. A client's temporary queue of that name cannot: it
     * would show the messages to that client, and take them with it.
     */
    public static boolean canServeAs(QueueDeclaration existing, QueueDeclaration wanted) {
        return wanted.exclusive()
                || wanted.name().startsWith(RESERVED_PREFIX)
                || (!deletesItself(existing) && (existing.durable() || !wanted.durable()));
    }

    private static boolean deletesItself(QueueDeclaration queue) {
        return queue.exclusive() || queue.autoDelete() || queue.arguments().get("x-expires") != null;
    }

    /** The queue to use where the one that has this name cannot serve. */
    public static QueueDeclaration substituteFor(String name) {
        String reserved = NamePattern.SUBSTITUTE_PREFIX + name;
        String cut = name.endsWith(DEAD_SUFFIX)
                ? deadQueueOf(reserved.substring(0, reserved.length() - DEAD_SUFFIX.length()))
                : reserved;
        return new QueueDeclaration(cut, true, false, false, FieldTable.EMPTY);
    }

    /** Whether a queue has the name of this system queue, or of its {@link #substituteFor substitute}. */
    public static boolean isNamedAs(String queue, String systemQueue) {
        return queue.equals(systemQueue)
                || queue.equals(substituteFor(systemQueue).name());
    }

    /** Whether a queue counts as a system queue until a fact says otherwise. */
    public static boolean isSystemByDefault(QueueDeclaration queue) {
        String name = queue.name();
        return (name.endsWith(DEAD_SUFFIX) || name.equals(UNROUTABLE) || name.equals(UNDECIDED))
                && !queue.exclusive()
                && !queue.autoDelete()
                && queue.arguments().isEmpty();
    }
}

package dev.waypost.engine.feature.damage;

import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.session.QueueAccess;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Finds and declares the {@code amq.damaged} queues for damaged messages. No client can declare such a name. */
record QuarantineQueues(QueueRegistry queues, QueueAccess access) {
    /** The prefix of all quarantine queues, and the whole name of the queue for delayed messages. */
    static final String BASE_NAME = "amq.damaged";

    private static final String ORIGIN = "x-damaged-in";

    static boolean isQuarantine(Queue queue) {
        return queue.name().startsWith(BASE_NAME);
    }

    /** The name of the queue that the damaged messages came from. Null for the quarantine of delayed messages. */
    static @Nullable String originOf(Queue damaged) {
        return damaged.declaration().arguments().text(ORIGIN);
    }

    @Nullable
    Queue find(Queue origin) {
        return queues.find(origin.host(), nameFor(origin));
    }

    /** A quarantine queue is as durable and as private as its origin. */
    Queue declare(Queue origin) {
        String history = origin.settings().history().name().toLowerCase(Locale.ROOT);
        FieldTable arguments = FieldTable.EMPTY.with(ORIGIN, origin.name()).with("x-history", history);
        boolean exclusive = origin.declaration().exclusive();
        Queue damaged = queues.findOrDeclareSystemQueue(
                origin.host(), new QueueDeclaration(nameFor(origin), origin.isDurable(), exclusive, false, arguments));
        if (exclusive) {
            access.copyOwner(damaged, origin);
        }
        return damaged;
    }

    Queue declareForDelays(String host) {
        return queues.findOrDeclareSystemQueue(host, BASE_NAME, true);
    }

    private static String nameFor(Queue origin) {
        String name = BASE_NAME + "." + origin.name();
        return name.equals(WireStrings.truncate(name, WireStrings.MAX_SHORT_BYTES))
                ? name
                : BASE_NAME + "-" + origin.id();
    }
}

package dev.waypost.engine.damage;

import dev.waypost.engine.declare.QueueAccess;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.field.FieldValue;
import dev.waypost.engine.field.Wire;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueDeclaration;
import dev.waypost.engine.queue.Queues;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Finds and declares the {@code amq.damaged} queues for damaged messages. No client can declare such a name. */
final class DamagedQueues {
    /** The prefix of all quarantine queues, and the whole name of the queue for delayed messages. */
    static final String OF_DELAYS = "amq.damaged";

    private static final String ORIGIN = "x-damaged-in";

    private final Queues queues;
    private final QueueAccess access;

    DamagedQueues(Queues queues, QueueAccess access) {
        this.access = access;
        this.queues = queues;
    }

    static boolean isOne(Queue queue) {
        return queue.name().startsWith(OF_DELAYS);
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
        FieldTable arguments = FieldTable.EMPTY
                .with(ORIGIN, FieldValue.of(origin.name()))
                .with(
                        "x-history",
                        FieldValue.of(origin.settings().history().name().toLowerCase(Locale.ROOT)));
        Queue damaged = queues.findOrDeclare(
                origin.host(),
                new QueueDeclaration(
                        nameFor(origin),
                        origin.isDurable(),
                        origin.declaration().exclusive(),
                        false,
                        arguments));
        if (origin.declaration().exclusive()) {
            access.ownLike(damaged, origin);
        }
        return damaged;
    }

    Queue declareForDelays(String host) {
        return queues.findOrDeclare(host, OF_DELAYS, true);
    }

    private static String nameFor(Queue origin) {
        String name = OF_DELAYS + "." + origin.name();
        return name.equals(Wire.cut(name, Wire.MAX_SHORT_BYTES)) ? name : OF_DELAYS + "-" + origin.id();
    }
}

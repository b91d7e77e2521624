package dev.waypost.engine.feature.damage;

import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.storage.MessageStore;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Finds and declares the {@code amq.damaged} queues for damaged messages. No client can declare such a name. */
public record QuarantineQueues(EngineContext context) {
    /** The prefix of all quarantine queues, and the whole name of the queue for delayed messages. */
    static final String BASE_NAME = "amq.damaged";

    private static final String ORIGIN = "x-damaged-in";

    public static boolean isQuarantine(Queue queue) {
        return queue.name().startsWith(BASE_NAME);
    }

    /** The name of the queue that the damaged messages came from. Null for the quarantine of delayed messages. */
    static @Nullable String originOf(Queue damaged) {
        return damaged.declaration().arguments().text(ORIGIN);
    }

    @Nullable
    Queue find(Queue origin) {
        return context.queues.find(origin.host(), nameFor(origin));
    }

    /** A quarantine queue is as durable and as private as its origin. Null while it is being declared. */
    @Nullable
    Queue declare(Queue origin) {
        String history = origin.settings().history().name().toLowerCase(Locale.ROOT);
        FieldTable arguments = FieldTable.EMPTY.with(ORIGIN, origin.name()).with("x-history", history);
        boolean exclusive = origin.declaration().exclusive();
        Queue damaged = context.systemQueues.findOrDeclare(
                origin.host(),
                new QueueDeclaration(nameFor(origin), origin.isDurable(), exclusive, false, arguments),
                context.messageStore.readerOf(origin));
        if (damaged != null && exclusive) {
            context.queueAccess.copyOwner(damaged, origin);
        }
        return damaged;
    }

    /** A damaged message cannot be forwarded, so each shard has its own. Null while it is being declared. */
    @Nullable
    Queue declareForDelays(String host, MessageStore.Reader reader) {
        String name = context.shards.decidesMetadata() ? BASE_NAME : BASE_NAME + "-on-shard-" + context.shards.own();
        return context.systemQueues.findOrDeclare(
                host, new QueueDeclaration(name, true, false, false, FieldTable.EMPTY), reader);
    }

    private static String nameFor(Queue origin) {
        String name = BASE_NAME + "." + origin.name();
        return name.equals(WireStrings.truncate(name, WireStrings.MAX_SHORT_BYTES))
                ? name
                : BASE_NAME + "-" + origin.id();
    }
}

package dev.waypost.engine.feature.deadletter;

import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.definition.SystemQueues;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.runtime.StateMemory;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds or declares {@code NAME.dead}, which keeps a queue's dead letters when they have nowhere else to go. */
final class DeadQueues {
    private final EngineContext context;
    private final QueueRegistry queues;

    /** The dead queue that was declared for each exclusive queue, and is deleted with it. */
    private final Map<Queue, Queue> ofExclusive = new HashMap<>();

    DeadQueues(EngineContext context) {
        this.context = context;
        this.queues = context.queues;
        queues.onDeletion(queue -> Optional.ofNullable(ofExclusive.remove(queue))
                .filter(dead -> !dead.isDeleted())
                .ifPresent(context.queueLifecycle::delete));
    }

    /** Null until another shard has declared it. The queue is then woken. */
    @Nullable
    Queue of(Queue queue) {
        return queue.declaration().exclusive() ? privateFor(queue) : sharedFor(queue);
    }

    private @Nullable Queue sharedFor(Queue queue) {
        QueueDeclaration wanted = queues.usableSystemQueue(
                queue.host(),
                new QueueDeclaration(queue.deadQueueName(), queue.isDurable(), false, false, FieldTable.EMPTY));
        boolean exists = queues.find(queue.host(), wanted.name()) != null;
        if (exists || queue.memory().hasRoom(Queue.memoryBytes(queue.host(), wanted))) {
            return context.systemQueues.findOrDeclare(queue.host(), wanted, context.messageStore.readerOf(queue));
        }
        context.alarms.raise(
                AlarmKind.UNROUTABLE_DEAD_LETTER,
                queue.host(),
                queue.name(),
                "Dead letters of %s are kept in '%s', since %s leaves no room for '%s'. Redrive them from there."
                        .formatted(queue.resource(), SystemQueues.UNROUTABLE, StateMemory.SETTING, wanted.name()));
        return context.systemQueues.unroutable(queue.host(), context.messageStore.readerOf(queue));
    }

    /** No shared queue may take these dead letters, so this queue is declared even if memory is used up. */
    private Queue privateFor(Queue queue) {
        Queue dead = ofExclusive.get(queue);
        if (dead != null && !dead.isDeleted()) {
            return dead;
        }
        for (int number = 0; ; number++) {
            String name = number == 0 ? queue.deadQueueName() : SystemQueues.deadQueueOf(number + "." + queue.name());
            QueueDeclaration wanted = new QueueDeclaration(name, false, true, false, FieldTable.EMPTY);
            Queue existing = queues.find(queue.host(), name);
            if (existing == null) {
                Queue declared = queues.findOrDeclareSystemQueue(queue.host(), wanted);
                context.queueAccess.copyOwner(declared, queue);
                ofExclusive.put(queue, declared);
                return declared;
            }
            if (context.queueAccess.haveSameOwner(existing, queue)) {
                return queues.findOrDeclareSystemQueue(queue.host(), wanted);
            }
        }
    }
}

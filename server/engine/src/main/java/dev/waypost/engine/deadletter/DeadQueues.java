package dev.waypost.engine.deadletter;

import dev.waypost.engine.alarm.AlarmKind;
import dev.waypost.engine.alarm.Alarms;
import dev.waypost.engine.budget.StateMemory;
import dev.waypost.engine.declare.QueueAccess;
import dev.waypost.engine.declare.QueueLife;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.queue.OwnQueues;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueDeclaration;
import dev.waypost.engine.queue.Queues;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Finds or declares {@code NAME.dead}, which keeps a queue's dead letters when they have nowhere else to go. */
public final class DeadQueues {
    private final Queues queues;
    private final QueueAccess access;
    private final Alarms alarms;

    /** The dead queue that was declared for each exclusive queue, and is deleted with it. */
    private final Map<Queue, Queue> ofExclusive = new HashMap<>();

    public DeadQueues(Queues queues, QueueAccess access, QueueLife life, Alarms alarms) {
        this.queues = queues;
        this.access = access;
        this.alarms = alarms;
        queues.onDeletion(queue -> Optional.ofNullable(ofExclusive.remove(queue))
                .filter(dead -> !dead.isDeleted())
                .ifPresent(life::delete));
    }

    Queue of(Queue queue) {
        return queue.declaration().exclusive() ? privateFor(queue) : sharedFor(queue);
    }

    private Queue sharedFor(Queue queue) {
        QueueDeclaration wanted =
                new QueueDeclaration(queue.deadQueueName(), queue.isDurable(), false, false, FieldTable.EMPTY);
        boolean exists = queues.find(queue.host(), wanted.name()) != null;
        if (exists || queue.memory().hasRoom(Queue.memoryBytes(queue.host(), wanted))) {
            return queues.findOrDeclare(queue.host(), wanted);
        }
        alarms.raise(
                AlarmKind.UNROUTABLE_DEAD_LETTER,
                queue.host(),
                queue.name(),
                "Dead letters of %s are kept in '%s', since %s leaves no room for '%s'. Redrive them from there."
                        .formatted(queue.resource(), OwnQueues.UNROUTABLE, StateMemory.SETTING, wanted.name()));
        return queues.findOrDeclare(queue.host(), OwnQueues.UNROUTABLE, true);
    }

    /** No shared queue may take these dead letters, so this queue is declared even if memory is used up. */
    private Queue privateFor(Queue queue) {
        Queue dead = ofExclusive.get(queue);
        if (dead != null && !dead.isDeleted()) {
            return dead;
        }
        for (int number = 0; ; number++) {
            String name = number == 0 ? queue.deadQueueName() : OwnQueues.deadQueueOf(number + "." + queue.name());
            QueueDeclaration wanted = new QueueDeclaration(name, false, true, false, FieldTable.EMPTY);
            Queue existing = queues.find(queue.host(), name);
            if (existing == null) {
                Queue declared = queues.findOrDeclare(queue.host(), wanted);
                access.ownLike(declared, queue);
                ofExclusive.put(queue, declared);
                return declared;
            }
            if (access.haveOneOwner(existing, queue)) {
                return queues.findOrDeclare(queue.host(), wanted);
            }
        }
    }
}

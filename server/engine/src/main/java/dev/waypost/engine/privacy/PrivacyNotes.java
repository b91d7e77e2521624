package dev.waypost.engine.privacy;

import dev.waypost.engine.chronicle.Chronicle;
import dev.waypost.engine.chronicle.HistoryLevel;
import dev.waypost.engine.chronicle.Note;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Queues;
import java.util.HashMap;
import java.util.Map;

/**
 * Records a queue's history level when the queue is deleted, or when a policy relaxes the level. The note comes
 * after the messages that it covers, so history keeps it longer than those, and no message needs a note of its own.
 */
public final class PrivacyNotes {
    private final Chronicle chronicle;

    /** The present level of each queue that a policy has restricted to less than {@code FULL}. */
    private final Map<Queue, HistoryLevel> restricted = new HashMap<>();

    private PrivacyNotes(Chronicle chronicle) {
        this.chronicle = chronicle;
    }

    /** Call before policies are applied. */
    public static void watch(Queues queues, Chronicle chronicle) {
        PrivacyNotes notes = new PrivacyNotes(chronicle);
        queues.onReconfiguration(notes::reconfigured);
        queues.onDeletion(notes::deleted);
    }

    private void reconfigured(Queue queue) {
        HistoryLevel level = queue.settings().history();
        HistoryLevel former = level == HistoryLevel.FULL ? restricted.remove(queue) : restricted.put(queue, level);
        if (former != null && former.compareTo(level) > 0) {
            note(queue, former);
        }
    }

    private void deleted(Queue queue) {
        restricted.remove(queue);
        note(queue, queue.settings().history());
    }

    private void note(Queue queue, HistoryLevel level) {
        chronicle.note(
                new Note.PrivacyEnded(queue.id(), level, queue.declaration().exclusive()));
    }
}

package dev.waypost.engine.feature;

import dev.waypost.engine.api.fact.HistoryLevel;
import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.runtime.HistoryRecorder;
import java.util.HashMap;
import java.util.Map;

/**
 * Records a queue's history level when the queue is deleted, or when a policy relaxes the level. The note comes
 * after the messages that it covers, so history keeps it longer than those, and no message needs a note of its own.
 */
final class HistoryLevelRecorder {
    private final HistoryRecorder history;

    /** The present level of each queue that a policy has restricted to less than {@code FULL}. */
    private final Map<Queue, HistoryLevel> restricted = new HashMap<>();

    private HistoryLevelRecorder(HistoryRecorder history) {
        this.history = history;
    }

    /** Call before policies are applied. */
    static void register(QueueRegistry queues, HistoryRecorder history) {
        HistoryLevelRecorder notes = new HistoryLevelRecorder(history);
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
        history.note(new HistoryNote.PrivacyEnded(
                queue.id(), level, queue.declaration().exclusive()));
    }
}

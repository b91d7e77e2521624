package dev.waypost.engine.feature;

import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.fact.HistoryLevel;
import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.runtime.HistoryRecorder;

/**
 * Records a queue's history level when the queue is deleted, or when a policy relaxes the level. The note comes
 * after the messages that it covers, so history keeps it longer than those, and no message needs a note of its own.
 */
final class HistoryLevelRecorder {
    private final HistoryRecorder history;

    private HistoryLevelRecorder(HistoryRecorder history) {
        this.history = history;
    }

    static void register(QueueRegistry queues, HistoryRecorder history) {
        HistoryLevelRecorder notes = new HistoryLevelRecorder(history);
        queues.onSettingsReplaced(notes::reconfigured);
        queues.onDeletion(notes::deleted);
    }

    private void reconfigured(Queue queue, QueueSettings former) {
        if (former.history().compareTo(queue.settings().history()) > 0) {
            note(queue, former.history());
        }
    }

    private void deleted(Queue queue) {
        note(queue, queue.settings().history());
    }

    private void note(Queue queue, HistoryLevel level) {
        history.note(new HistoryNote.PrivacyEnded(
                queue.id(), level, queue.declaration().exclusive()));
    }
}

package dev.waypost.salvage;

import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.queue.Queue;
import dev.waypost.store.index.IndexEntry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Is given one queue's messages in order, or the delayed or prepared ones, and groups consecutive losses into runs. */
final class LossCollector {
    private final @Nullable Queue queue;
    private final List<LostMessages> runs;
    private @Nullable Message latestIntact;
    private LostMessages.Cause cause = LostMessages.Cause.CONTENT;
    private long count;
    private long fromMillis;
    private long toMillis;

    LossCollector(@Nullable Queue queue, List<LostMessages> runs) {
        this.queue = queue;
        this.runs = runs;
    }

    void intact(Message message) {
        endRun(message);
        latestIntact = message;
    }

    /** An index element that could not be rebuilt reads as zeros. */
    void lost(IndexEntry entry, long millis) {
        LostMessages.Cause itsCause = entry.address() == 0 ? LostMessages.Cause.INDEX : LostMessages.Cause.CONTENT;
        if (itsCause != cause) {
            endRun(null);
        }
        cause = itsCause;
        fromMillis = count++ == 0 ? millis : Math.min(fromMillis, millis);
        toMillis = count == 1 ? millis : Math.max(toMillis, millis);
    }

    /** For lost messages whose position in the queue is unknown. It ends the present run. */
    void lostSomewhere(long more, LostMessages.Cause itsCause) {
        end();
        cause = itsCause;
        count = more;
        fromMillis = 0;
        toMillis = 0;
        end();
    }

    void end() {
        endRun(null);
        latestIntact = null;
    }

    private void endRun(@Nullable Message next) {
        if (count > 0) {
            runs.add(new LostMessages(
                    queue == null ? null : queue.host(),
                    queue == null ? null : queue.name(),
                    count,
                    cause,
                    fromMillis,
                    toMillis,
                    idOf(latestIntact),
                    idOf(next)));
            count = 0;
        }
    }

    private static @Nullable String idOf(@Nullable Message message) {
        return message == null ? null : message.properties().text(MessageProperty.MESSAGE_ID);
    }
}

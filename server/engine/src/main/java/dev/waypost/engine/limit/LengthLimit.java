package dev.waypost.engine.limit;

import dev.waypost.engine.queue.Cause;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueSettings;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.refusal.Refusal;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a queue within its length in messages and in bytes of body, by its overflow mode. Messages whose time is up
 * must not cost a live one its place, so a full queue is judged only once they have gone.
 */
public final class LengthLimit {
    private final Queues queues;
    private final Expiry expiry;
    private final Function<Queue, @Nullable Place> oldestBlocked;

    /**
     * Starts with nothing to do.
     *
     * @param oldestBlocked finds the oldest message that waits for its key, or null until that has come from disk
     */
    public LengthLimit(Queues queues, Expiry expiry, Function<Queue, @Nullable Place> oldestBlocked) {
        this.queues = queues;
        this.expiry = expiry;
        this.oldestBlocked = oldestBlocked;
    }

    /** Whether the queue turns away a publish of this much. */
    public static boolean rejects(Queue queue, long messages, long bodyBytes) {
        return queue.settings().overflow() != QueueSettings.Overflow.DROP_HEAD && exceeds(queue, messages, bodyBytes);
    }

    /** For what is put into a queue by hand, which must not push anything out. */
    public static void requireRoom(Queue queue, long bodyBytes) {
        if (exceeds(queue, 1, bodyBytes)) {
            throw Refusal.preconditionFailed(queue.resource() + " is full");
        }
    }

    /** Whether a publish of this much has to ask again in a later round, as expiry may be about to make room. */
    public boolean postpones(Queue queue, long messages, long bodyBytes) {
        return rejects(queue, messages, bodyBytes) && expiry.isBehind(queue);
    }

    public boolean dropOne(Queue queue) {
        Place oldest = dropsHead(queue) && !expiry.isBehind(queue) ? oldestOf(queue) : null;
        if (oldest != null) {
            queues.kill(queue, oldest, Cause.OVERFLOWED);
        }
        return oldest != null;
    }

    private @Nullable Place oldestOf(Queue queue) {
        Place ready = queue.head();
        if (queue.blockedCount() == 0) {
            return ready;
        }
        Place blocked = oldestBlocked.apply(queue);
        // Offsets compare only within a lane, and keyed messages are all in the lowest.
        return blocked != null && ready != null && ready.priority() == 0 && ready.offset() < blocked.offset()
                ? ready
                : blocked;
    }

    /** A message that waits for a retry is out of reach, so counting it would drop younger ones in its stead. */
    private static boolean dropsHead(Queue queue) {
        return exceeds(queue, 0, 0)
                && queue.settings().overflow() == QueueSettings.Overflow.DROP_HEAD
                && exceeds(queue, -queue.retryingCount(), -queue.retryingBytes());
    }

    private static boolean exceeds(Queue queue, long moreMessages, long moreBytes) {
        return queue.queuedCount() + moreMessages > queue.settings().maxLength()
                || queue.queuedBytes() + moreBytes > queue.settings().maxLengthBytes();
    }
}

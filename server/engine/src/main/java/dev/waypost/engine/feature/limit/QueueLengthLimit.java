package dev.waypost.engine.feature.limit;

import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.fact.MoveCause;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueRegistry;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Enforces {@code x-max-length} and {@code x-max-length-bytes} by the queue's overflow mode. Expired messages must
 * not push out a live one, so a queue counts as full only once expiry has caught up.
 *
 * @param oldestBlocked finds the oldest message that waits for its order key; null while that is being read from disk
 */
public record QueueLengthLimit(
        QueueRegistry queues, MessageExpiry expiry, Function<Queue, @Nullable QueuedMessage> oldestBlocked) {
    /** Whether the queue is too full for a publish of this size, and rejects publishes when full. */
    public static boolean rejects(Queue queue, long messages, long bodyBytes) {
        return queue.settings().overflow() != QueueSettings.Overflow.DROP_HEAD && exceeds(queue, messages, bodyBytes);
    }

    /** For a redrive or a resend, which must not push another message out. */
    public static void requireRoom(Queue queue, long bodyBytes) {
        if (exceeds(queue, 1, bodyBytes)) {
            throw Refusal.preconditionFailed(queue.resource() + " is full");
        }
    }

    /** Whether a publish of this size must be retried in a later round, since expiry may be about to make room. */
    public boolean mustWaitForExpiry(Queue queue, long messages, long bodyBytes) {
        return rejects(queue, messages, bodyBytes) && expiry.mayHoldExpiredMessages(queue);
    }

    public boolean dropOne(Queue queue) {
        QueuedMessage oldest = dropsHead(queue) && !expiry.mayHoldExpiredMessages(queue) ? oldestOf(queue) : null;
        if (oldest != null) {
            queues.deadLetter(queue, oldest, MoveCause.OVERFLOWED);
        }
        return oldest != null;
    }

    private @Nullable QueuedMessage oldestOf(Queue queue) {
        QueuedMessage ready = queue.head();
        if (queue.blockedCount() == 0) {
            return ready;
        }
        QueuedMessage blocked = oldestBlocked.apply(queue);
        // Offsets compare only within a priority level, and keyed messages are all in the lowest.
        return blocked != null && ready != null && ready.priority() == 0 && ready.offset() < blocked.offset()
                ? ready
                : blocked;
    }

    /** A message that waits for a retry cannot be dropped, so counting it would drop younger messages instead. */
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

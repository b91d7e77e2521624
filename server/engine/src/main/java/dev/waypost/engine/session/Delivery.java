package dev.waypost.engine.session;

import dev.waypost.engine.api.argument.ConsumerTimeout.Action;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.queue.Queue;
import org.jspecify.annotations.Nullable;

/** An unacked message on a channel. It has no subscription if it was fetched with {@code basic.get}. */
public record Delivery(
        long tag,
        Queue queue,
        QueuedMessage queued,
        @Nullable Subscription subscription,
        long sinceMillis) {
    /** Unlike {@code equals}, this still holds after the delivery's timeout has been restarted. */
    public boolean isOfSameMessage(Delivery other) {
        return queue == other.queue && queued.equals(other.queued);
    }

    /** The consumer's own timeout, or else the queue's, which a policy may change, or else the broker's. */
    public long timeoutMillis(long brokerMillis) {
        long ofQueue = queue.settings().consumerTimeout().millisOr(brokerMillis);
        return subscription == null ? ofQueue : subscription.options().timeout().millisOr(ofQueue);
    }

    /** A consumer that asks for receipts is written for this broker, and so can be trusted to act on a cancel. */
    public Action timeoutAction() {
        boolean hasReceipts = subscription != null && subscription.options().receipts();
        Action ofQueue = queue.settings().consumerTimeout().actionOr(hasReceipts ? Action.CANCEL : Action.CLOSE);
        return subscription == null ? ofQueue : subscription.options().timeout().actionOr(ofQueue);
    }
}

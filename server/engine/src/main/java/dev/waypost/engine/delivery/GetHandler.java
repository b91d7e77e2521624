package dev.waypost.engine.delivery;

import dev.waypost.engine.api.access.AccessRight;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.damage.DamagedIndexHandler;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.session.Channel;
import org.jspecify.annotations.Nullable;

/** Answers {@code basic.get}, with the first message that a consumer would be given. */
public record GetHandler(
        EngineContext context,
        QueueScheduler queueScheduler,
        MessageDispatcher dispatcher,
        DamagedIndexHandler damage) {
    private static final int MAX_PARKED_PER_ROUND = 1024;

    /** Returns null while the socket is full or a disk read is pending. The get is then retried in a later round. */
    public @Nullable Event get(Channel channel, Request.Get request) {
        Queue queue = context.queueAccess.require(channel, request.queue(), AccessRight.READ);
        if (!channel.connection().peer().hasRoom()) {
            return null;
        }
        context.queueLifecycle.renewLease(queue);
        // A get can unblock other messages, so the queue runs again afterwards.
        context.runnableQueues.wake(queue);
        int parked = 0;
        do {
            queueScheduler.run(queue);
            if (parked++ == MAX_PARKED_PER_ROUND) {
                context.runnableQueues.defer(queue);
                return null;
            }
        } while (dispatcher.parkBlockedHead(queue));
        damage.requireReadable(queue);
        if (queue.hasReady()) {
            return dispatcher.get(channel, queue, request.autoAck());
        }
        return queueScheduler.awaitsDisk(queue) ? null : new Event.NothingToGet();
    }
}

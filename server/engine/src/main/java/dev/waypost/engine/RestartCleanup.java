package dev.waypost.engine;

import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.feature.retry.RetryScheduler;
import dev.waypost.engine.lease.ClientRestorer;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.Queue;
import java.util.List;

/**
 * The last step of recovery. It records which clients have gone: their unacked messages are requeued, and their
 * exclusive queues deleted. If all have gone, so do transient queues and exchanges.
 */
final class RestartCleanup {
    private RestartCleanup() {}

    static void run(DurableState state, RetryScheduler retries, ClientRestorer survivors, boolean keepsTransient) {
        for (Queue queue : keepsTransient ? state.queues.held() : state.queues.all()) {
            boolean isOwn = queue.isLocal() || queue.place().isArriving();
            if (isOwn
                    && (queue.declaration().exclusive()
                            ? !survivors.claim(queue)
                            : !queue.isDurable() && !keepsTransient)) {
                state.queues.delete(queue);
            } else if (queue.inFlightCount() > 0) {
                for (QueuedMessage queued : queue.unacked()) {
                    // Whether a message's expiry timer has fired is no longer known, and a second timer is harmless.
                    QueuedMessage unacked = queued.withoutExpiryTimer();
                    if (!survivors.claim(queue, unacked)) {
                        retries.release(queue, unacked);
                    }
                }
            }
        }
        for (VirtualHost host :
                keepsTransient || !state.shards.decidesMetadata() ? List.<VirtualHost>of() : state.topology.hosts()) {
            host.exchanges().stream()
                    .filter(exchange -> !exchange.declaration().durable())
                    .forEach(exchange -> state.topology.delete(host, exchange));
        }
    }
}

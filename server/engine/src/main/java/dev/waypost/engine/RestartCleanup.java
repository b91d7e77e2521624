package dev.waypost.engine;

import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.retry.RetryScheduler;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.Queue;

/**
 * The last step of recovery. It records that every client has gone: unacked messages are requeued, and transient queues
 * and exchanges are deleted.
 */
final class RestartCleanup {
    private RestartCleanup() {}

    static void run(EngineContext context, DurableState state, RetryScheduler retries) {
        state.staging.releaseAll();
        for (Queue queue : state.queues.all()) {
            if (queue.declaration().durable()) {
                // Whether a message's expiry timer has fired is no longer known, and a second timer is harmless.
                queue.unacked().forEach(queued -> retries.release(queue, queued.withoutExpiryTimer()));
            } else {
                state.queues.delete(queue);
            }
        }
        for (VirtualHost host : state.topology.hosts()) {
            host.exchanges().stream()
                    .filter(exchange -> !exchange.declaration().durable())
                    .forEach(exchange -> state.topology.delete(host, exchange));
        }
    }
}

package dev.waypost.engine;

import dev.waypost.engine.declare.BindingRemoval;
import dev.waypost.engine.declare.QueueLife;
import dev.waypost.engine.queue.Agenda;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.retry.Retries;
import dev.waypost.engine.topology.VirtualHost;

/**
 * The last step of recovery. It records that every client has gone: unacked messages are requeued, and transient queues
 * and exchanges are deleted.
 */
final class Restart {
    private final State state;
    private final QueueLife life;
    private final BindingRemoval bindingRemoval;
    private final Retries retries;
    private final Agenda agenda;

    Restart(State state, QueueLife life, BindingRemoval bindingRemoval, Retries retries, Agenda agenda) {
        this.state = state;
        this.life = life;
        this.bindingRemoval = bindingRemoval;
        this.retries = retries;
        this.agenda = agenda;
    }

    void record() {
        state.staging.releaseAll();
        for (Queue queue : state.queues.all()) {
            if (queue.declaration().durable()) {
                // Whether a message's expiry timer has fired is no longer known, and a second timer is harmless.
                queue.out().forEach(place -> retries.release(queue, place.withoutExpiryTimer()));
                life.renewLease(queue);
                agenda.touch(queue);
            } else {
                state.queues.delete(queue);
            }
        }
        for (VirtualHost host : state.topology.hosts()) {
            host.exchanges().stream()
                    .filter(exchange -> !exchange.declaration().durable())
                    .forEach(exchange -> state.topology.delete(host, exchange));
            bindingRemoval.removeAllDangling(host);
        }
    }
}

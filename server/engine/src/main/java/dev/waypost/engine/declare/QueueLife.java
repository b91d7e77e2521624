package dev.waypost.engine.declare;

import dev.waypost.engine.clock.Deadlines;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.match.Destination;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueSettings;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.round.Jobs;
import dev.waypost.engine.session.Audiences;
import dev.waypost.engine.topology.Topology;
import dev.waypost.engine.topology.VirtualHost;
import java.util.List;
import java.util.function.Consumer;

/** Deletes queues: on request, with their connection or last consumer, or when unused for {@code x-expires}. */
public final class QueueLife {
    private final Topology topology;
    private final Queues queues;
    private final BindingRemoval bindingRemoval;
    private final Audiences audiences;
    private final Schedule schedule;
    private final Jobs jobs;
    private final Deadlines<Queue> leases;

    public QueueLife(
            Topology topology,
            Queues queues,
            BindingRemoval bindingRemoval,
            Audiences audiences,
            Schedule schedule,
            Jobs jobs) {
        this.topology = topology;
        this.queues = queues;
        this.bindingRemoval = bindingRemoval;
        this.audiences = audiences;
        this.schedule = schedule;
        this.jobs = jobs;
        this.leases = schedule.deadlines(this::leaseEnded);
        queues.onDeletion(leases::clear);
        queues.onDeclaration(this::renewLease);
        queues.onReconfiguration(this::renewLease);
    }

    public void renewLease(Queue queue) {
        long expiresMillis = queue.settings().expiresMillis();
        if (expiresMillis != QueueSettings.NONE) {
            leases.set(queue, schedule.nowMillis() + expiresMillis);
        } else {
            leases.clear(queue);
        }
    }

    public void consumerLeft(Queue queue) {
        if (queue.declaration().autoDelete() && audiences.consumerCount(queue) == 0) {
            delete(queue);
        } else {
            renewLease(queue);
        }
    }

    /** For the queues that a closed channel was consuming from. */
    public void consumersLeft(List<Queue> left) {
        forEachThatExists(left, this::consumerLeft);
    }

    /** For the exclusive queues of a closed connection. */
    public void deleteAll(List<Queue> doomed) {
        forEachThatExists(doomed, this::delete);
    }

    public void delete(Queue queue) {
        queues.delete(queue);
        bindingRemoval.afterDeletion(topology.host(queue.host()), Destination.queue(queue.name()));
    }

    /** See {@link BindingRemoval#postpones}. */
    boolean postponesDeclaring(VirtualHost host, String name) {
        return bindingRemoval.postpones(host, Destination.queue(name));
    }

    private void forEachThatExists(List<Queue> ofOneHost, Consumer<Queue> action) {
        if (!ofOneHost.isEmpty()) {
            jobs.forEach(ofOneHost.get(0).host(), ofOneHost.iterator(), queue -> {
                if (!queue.isDeleted()) {
                    action.accept(queue);
                }
            });
        }
    }

    private void leaseEnded(Queue queue) {
        if (audiences.consumerCount(queue) == 0) {
            delete(queue);
        }
    }
}

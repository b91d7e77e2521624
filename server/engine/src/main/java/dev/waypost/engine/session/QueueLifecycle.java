package dev.waypost.engine.session;

import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.runtime.DeadlineQueue;
import dev.waypost.engine.runtime.EngineClock;
import dev.waypost.engine.runtime.JobScheduler;
import java.util.List;

/** Deletes queues: on request, with their connection or last consumer, or when unused for {@code x-expires}. */
public final class QueueLifecycle {
    private final Topology topology;
    private final QueueRegistry queues;
    private final BindingRemoval bindingRemoval;
    private final ConsumerRegistry consumerRegistry;
    private final EngineClock clock;
    private final JobScheduler jobs;
    private final DeadlineQueue<Queue> leases;

    public QueueLifecycle(
            Topology topology,
            QueueRegistry queues,
            BindingRemoval bindingRemoval,
            ConsumerRegistry consumerRegistry,
            EngineClock clock,
            JobScheduler jobs) {
        this.topology = topology;
        this.queues = queues;
        this.bindingRemoval = bindingRemoval;
        this.consumerRegistry = consumerRegistry;
        this.clock = clock;
        this.jobs = jobs;
        this.leases = clock.deadlines(this::leaseEnded);
        queues.onDeletion(leases::clear);
        queues.onDeclaration(this::renewLease);
        queues.onPlacement(this::renewLease);
        queues.onReconfiguration(this::renewLease);
    }

    public void renewLease(Queue queue) {
        long expiresMillis = queue.settings().expiresMillis();
        if (expiresMillis != QueueSettings.NONE && queue.isLocal()) {
            leases.set(queue, clock.nowMillis() + expiresMillis);
        } else {
            leases.clear(queue);
        }
    }

    public void consumerLeft(Queue queue) {
        if (queue.isDeleted() || !consumerRegistry.isComplete(queue)) {
            return;
        }
        if (queue.declaration().autoDelete() && consumerRegistry.consumerCount(queue) == 0) {
            delete(queue);
        } else {
            renewLease(queue);
        }
    }

    /** For the consumers of a closed channel. If the leader changes before the job's end, the next one finishes it. */
    public void consumersLeft(VirtualHost host, List<Subscription> left) {
        left.forEach(consumer -> consumer.setLeaving(true));
        jobs.forEach(host.name(), left.iterator(), consumer -> {
            consumer.setLeaving(false);
            consumerLeft(consumer.consumers().queue());
        });
    }

    /** For the exclusive queues of a closed connection. */
    public void deleteAll(List<Queue> exclusive) {
        if (!exclusive.isEmpty()) {
            jobs.forEach(exclusive.get(0).host(), exclusive.iterator(), queue -> {
                if (!queue.isDeleted()) {
                    delete(queue);
                }
            });
        }
    }

    public void delete(Queue queue) {
        queues.delete(queue);
        bindingRemoval.afterDeletion(topology.host(queue.host()), BindingDestination.queue(queue.name()));
    }

    /** See {@link BindingRemoval#mustWait}. */
    public boolean mustWaitToDeclare(VirtualHost host, String name) {
        return bindingRemoval.mustWait(host, BindingDestination.queue(name));
    }

    private void leaseEnded(Queue queue) {
        if (consumerRegistry.isComplete(queue) && consumerRegistry.consumerCount(queue) == 0) {
            delete(queue);
        }
    }
}

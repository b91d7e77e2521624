package dev.waypost.engine.session;

import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.metadata.Exchange;
import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.runtime.JobScheduler;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Removes the bindings to a deleted queue or exchange. There may be a hundred thousand, so a job removes them. The
 * destination is deleted first, since a crash on the way must not leave a queue with half of its bindings.
 */
public final class BindingRemoval {
    private final Topology topology;
    private final QueueRegistry queues;
    private final JobScheduler jobs;
    private final boolean decidesMetadata;
    private final Map<Target, Removal> unfinished = new HashMap<>();

    /** It does nothing on a shard that only copies the metadata. */
    public BindingRemoval(Topology topology, QueueRegistry queues, JobScheduler jobs, boolean decidesMetadata) {
        this.decidesMetadata = decidesMetadata;
        this.topology = topology;
        this.queues = queues;
        this.jobs = jobs;
    }

    /** Also deletes each auto-delete exchange that loses its last binding by this, and so on up the chain. */
    public void afterDeletion(VirtualHost host, BindingDestination deleted) {
        start(new Target(host, deleted), true);
    }

    /** For a new engine, which deletes no auto-delete exchange, and may find a removal that a crash cut short. */
    public void removeIfDangling(VirtualHost host, BindingDestination destination) {
        Target target = new Target(host, destination);
        if (!exists(host, destination) && !unfinished.containsKey(target)) {
            start(target, false);
        }
    }

    /** Whether a declaration must wait, so as to inherit no old bindings. If so, the request is retried later. */
    public boolean mustWait(VirtualHost host, BindingDestination wanted) {
        removeIfDangling(host, wanted);
        Removal removal = unfinished.get(new Target(host, wanted));
        if (removal != null) {
            jobs.runLater(host.name(), removal);
        }
        return removal != null;
    }

    public boolean exists(VirtualHost host, BindingDestination destination) {
        return destination.isQueue()
                ? queues.find(host.name(), destination.name()) != null
                : host.findExchange(destination.name()) != null;
    }

    /** Leaves out the bindings that only await their removal. */
    public Stream<Binding> liveBindingsFrom(VirtualHost host, Exchange source) {
        return source.bindings().stream().filter(binding -> exists(host, binding.destination()));
    }

    public boolean isInUse(VirtualHost host, Exchange source) {
        return liveBindingsFrom(host, source).findAny().isPresent();
    }

    private void start(Target target, boolean cascades) {
        if (decidesMetadata && target.host().firstBindingTo(target.destination()) != null) {
            Removal removal = new Removal(target, cascades);
            unfinished.put(target, removal);
            jobs.run(target.host().name(), removal);
        }
    }

    private record Target(VirtualHost host, BindingDestination destination) {}

    private final class Removal implements JobScheduler.Job {
        /** The first destination, and then the exchanges that are deleted on the way. */
        private final ArrayDeque<Target> targets = new ArrayDeque<>(1);

        private final boolean cascades;

        Removal(Target first, boolean cascades) {
            this.cascades = cascades;
            targets.add(first);
        }

        @Override
        public boolean step() {
            Target target = targets.peekFirst();
            if (target != null && !unbindOne(target.host(), target.destination())) {
                unfinished.remove(targets.removeFirst(), this);
            }
            return !targets.isEmpty();
        }

        private boolean unbindOne(VirtualHost host, BindingDestination destination) {
            Binding binding = host.firstBindingTo(destination);
            if (binding == null || topology.findHost(host.id()) == null || exists(host, destination)) {
                return false;
            }
            Exchange source = host.exchange(binding.source());
            // A restart removes what is left, so these facts need no sync of their own.
            topology.unbind(host, binding, false);
            if (cascades && source.shouldAutoDelete()) {
                topology.delete(host, source);
                targets.addLast(new Target(host, BindingDestination.exchange(source.name())));
                unfinished.put(targets.getLast(), this);
            }
            return true;
        }
    }
}

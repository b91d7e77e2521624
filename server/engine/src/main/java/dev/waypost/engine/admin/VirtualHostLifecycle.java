package dev.waypost.engine.admin;

import dev.waypost.engine.api.admin.HostAdmin;
import dev.waypost.engine.api.definition.HostMetadata;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.api.view.StateMemoryView;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.runtime.JobScheduler;
import dev.waypost.engine.runtime.StateMemory;
import dev.waypost.engine.session.ActiveConnections;
import dev.waypost.engine.session.Connection;
import java.util.ArrayDeque;
import java.util.List;

/** Creates and deletes virtual hosts. */
public final class VirtualHostLifecycle implements HostAdmin {
    private final EngineContext context;
    private final Topology topology;
    private final ActiveConnections connections;
    private final StateMemory memory;

    public VirtualHostLifecycle(EngineContext context, ActiveConnections connections, StateMemory memory) {
        this.context = context;
        this.topology = context.topology;
        this.connections = connections;
        this.memory = memory;
    }

    @Override
    public List<String> names() {
        return topology.hosts().stream().map(VirtualHost::name).toList();
    }

    public StateMemory memory() {
        return memory;
    }

    @Override
    public StateMemoryView memoryUsage() {
        return memory.usage();
    }

    @Override
    public long idOf(String name) {
        return topology.requireHost(name).id();
    }

    @Override
    public boolean exists(String name) {
        return topology.findHost(name) != null;
    }

    @Override
    public boolean create(String name) {
        WireStrings.checkName("a vhost", name);
        boolean isNew = topology.findHost(name) == null;
        if (isNew) {
            memory.of(StateMemory.NO_HOST).require(VirtualHost.NEW_HOST_BYTES, () -> "create vhost '" + name + "'");
            topology.createHost(name);
        }
        return isNew;
    }

    @Override
    public void setMetadata(String name, HostMetadata metadata) {
        VirtualHost host = topology.requireHost(name);
        host.memory()
                .require(metadata.memoryBytes() - host.metadata().memoryBytes(), () -> "describe vhost '" + name + "'");
        topology.setMetadata(host, metadata);
    }

    @Override
    public boolean delete(String name) {
        VirtualHost host = topology.findHost(name);
        if (host != null) {
            context.jobs.run(name, new Deletion(host));
        }
        return host != null;
    }

    /** For a host that has no queues left. */
    public void deleteNow(VirtualHost host) {
        clientsOf(host).forEach(connection -> close(connection, host));
        topology.deleteHost(host.name());
    }

    private List<Connection> clientsOf(VirtualHost host) {
        return connections.all().stream()
                .filter(connection -> connection.login().host() == host)
                .toList();
    }

    private void close(Connection connection, VirtualHost host) {
        if (connection.isLoggedIn()) {
            connections.forceClose(connection, "vhost '" + host.name() + "' is deleted");
        }
    }

    /** Clients may connect and declare queues while this job runs, so it repeats until it finds the host empty. */
    private final class Deletion implements JobScheduler.Job {
        private final VirtualHost host;
        private final ArrayDeque<Connection> clients = new ArrayDeque<>();
        private final ArrayDeque<Queue> queuesToDelete = new ArrayDeque<>();

        Deletion(VirtualHost host) {
            this.host = host;
        }

        @Override
        public boolean step() {
            if (topology.findHost(host.id()) == null) {
                return false;
            }
            if (!clients.isEmpty()) {
                close(clients.removeFirst(), host);
            } else if (!queuesToDelete.isEmpty()) {
                delete(queuesToDelete.removeFirst());
            } else if (context.queues.countIn(host.name()) > 0) {
                clients.addAll(clientsOf(host));
                queuesToDelete.addAll(context.queues.inHost(host.name()));
            } else {
                deleteNow(host);
            }
            return true;
        }

        private void delete(Queue queue) {
            if (!queue.isDeleted()) {
                context.queues.delete(queue);
            }
        }
    }
}

package dev.waypost.engine.admin;

import dev.waypost.engine.budget.StateMemory;
import dev.waypost.engine.field.Wire;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.round.Jobs;
import dev.waypost.engine.session.Connection;
import dev.waypost.engine.session.Connections;
import dev.waypost.engine.topology.HostProfile;
import dev.waypost.engine.topology.Topology;
import dev.waypost.engine.topology.VirtualHost;
import java.util.ArrayDeque;
import java.util.List;

/** Creates and deletes virtual hosts. */
public final class Hosts {
    private final Topology topology;
    private final Queues queues;
    private final Connections connections;
    private final StateMemory memory;
    private final Jobs jobs;

    public Hosts(Topology topology, Queues queues, Connections connections, StateMemory memory, Jobs jobs) {
        this.topology = topology;
        this.queues = queues;
        this.connections = connections;
        this.memory = memory;
        this.jobs = jobs;
    }

    public List<String> names() {
        return topology.hosts().stream().map(VirtualHost::name).toList();
    }

    public StateMemory memory() {
        return memory;
    }

    /** Refuses a name that no host has. */
    public long idOf(String name) {
        return topology.requireHost(name).id();
    }

    public boolean exists(String name) {
        return topology.findHost(name) != null;
    }

    /** Returns whether the host is new. Nobody has a permission in a new host. */
    public boolean create(String name) {
        Wire.checkName("a vhost", name);
        boolean isNew = topology.findHost(name) == null;
        if (isNew) {
            memory.of(StateMemory.NO_HOST).require(VirtualHost.NEW_HOST_BYTES, () -> "create vhost '" + name + "'");
            topology.createHost(name);
        }
        return isNew;
    }

    public void setProfile(String name, HostProfile profile) {
        VirtualHost host = topology.requireHost(name);
        host.memory()
                .require(profile.memoryBytes() - host.profile().memoryBytes(), () -> "describe vhost '" + name + "'");
        topology.setProfile(host, profile);
    }

    /** Closes the host's connections and deletes all that it holds. Returns whether the host existed. */
    public boolean delete(String name) {
        VirtualHost host = topology.findHost(name);
        if (host != null) {
            jobs.run(name, new Deletion(host));
        }
        return host != null;
    }

    /** Clients may connect and declare queues while this job runs, so it repeats until it finds the host empty. */
    private final class Deletion implements Jobs.Job {
        private final VirtualHost host;
        private final ArrayDeque<Connection> clients = new ArrayDeque<>();
        private final ArrayDeque<Queue> doomed = new ArrayDeque<>();

        Deletion(VirtualHost host) {
            this.host = host;
        }

        @Override
        public boolean step() {
            if (topology.findHost(host.id()) == null) {
                return false;
            }
            if (!clients.isEmpty()) {
                close(clients.removeFirst());
            } else if (!doomed.isEmpty()) {
                delete(doomed.removeFirst());
            } else if (queues.countIn(host.name()) > 0) {
                clients.addAll(clientsOfHost());
                doomed.addAll(queues.in(host.name()));
            } else {
                clientsOfHost().forEach(this::close);
                topology.deleteHost(host.name());
            }
            return true;
        }

        private List<Connection> clientsOfHost() {
            return connections.all().stream()
                    .filter(connection -> connection.login().host() == host)
                    .toList();
        }

        private void close(Connection connection) {
            if (connection.isLoggedIn()) {
                connections.force(connection, "vhost '" + host.name() + "' is deleted");
            }
        }

        private void delete(Queue queue) {
            if (!queue.isDeleted()) {
                queues.delete(queue);
            }
        }
    }
}

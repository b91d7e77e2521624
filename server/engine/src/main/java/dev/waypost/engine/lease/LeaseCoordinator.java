package dev.waypost.engine.lease;

import dev.waypost.engine.api.budget.WorkMemory;
import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.SplitBodyReader;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.link.NodeLink;
import dev.waypost.engine.api.link.ToLeader;
import dev.waypost.engine.api.link.ToNode;
import dev.waypost.engine.delivery.DeliveryWiring;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.publish.PublishAndAckRequests;
import dev.waypost.engine.runtime.JobScheduler;
import dev.waypost.engine.runtime.ScheduledTask;
import dev.waypost.engine.session.ActiveConnections;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.PendingOutputs;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes the messages of the nodes' connection layers, and begins and ends their leases. A connection belongs to its
 * node's lease, and not to a leader: it ends when the lease does.
 */
public final class LeaseCoordinator {
    /** A node that leaves more than this unreceived, which every node would have to keep, loses its lease. */
    private static final int MAX_UNRECEIVED_HEAP_BYTES = 16 << 20;

    private static final Command DISCONNECT = new Command(0, 0, false, new Request.Disconnect(false));
    private static final Logger LOG = LoggerFactory.getLogger(LeaseCoordinator.class);

    private final LeaseContext context;
    private final ClientRegistry clients;
    private final DeliveryWiring delivery;
    private final ActiveConnections logins;
    private final Consumer<Submission> inbox;
    /** By lease id. One whose lease has ended stays until its last connection has closed. */
    private final Map<Long, NodeSession> nodes = new LinkedHashMap<>();
    /** What has arrived since the last round that could record facts. */
    private final ArrayDeque<Runnable> arrived = new ArrayDeque<>();

    public LeaseCoordinator(
            EngineContext engine,
            LeaseRegistry leases,
            ClientRegistry clients,
            DeliveryWiring delivery,
            PublishAndAckRequests transactions,
            ActiveConnections logins,
            PendingOutputs pendingOutputs,
            WorkMemory memory,
            Consumer<Submission> inbox) {
        this.clients = clients;
        this.delivery = delivery;
        this.logins = logins;
        this.inbox = inbox;
        this.context = new LeaseContext(
                engine,
                pendingOutputs,
                memory,
                leases,
                new ClientStateWriter(engine, delivery, clients),
                new OpenTransactions(engine, transactions, clients));
    }

    /**
     * Takes over the earlier leader's connections, or forgets them all.
     *
     * @param claimAll has to offer the restorer every exclusive queue and unacked message
     */
    public void takeOver(boolean keepsClients, Consumer<ClientRestorer> claimAll) {
        if (!keepsClients) {
            context.leases().all().forEach(context.leases()::end);
            clients.ids().forEach(clients::remove);
        }
        context.leases().all().forEach(this::add);
        ClientRestorer restorer = new ClientRestorer(
                context,
                delivery,
                clients,
                logins,
                id -> nodes.computeIfAbsent(id, ended -> new NodeSession(context, id, null)));
        claimAll.accept(restorer);
        restorer.finish();
        nodes.values().stream()
                .filter(NodeSession::hasEnded)
                .forEach(node -> arrived.add(() -> closeConnections(node)));
    }

    public void receive(NodeLink link, List<ToLeader> messages) {
        arrived.add(() -> messages.forEach(message -> handle(link, message)));
    }

    public void endLeases(Predicate<String> isNodeLost) {
        arrived.add(() -> endLeasesWhere(lease -> isNodeLost.test(lease.saved().node())));
    }

    /** The nodes that have a lease. */
    public List<String> liveNodes() {
        return context.leases().all().stream()
                .map(lease -> lease.saved().node())
                .toList();
    }

    public boolean hasWork() {
        return !arrived.isEmpty();
    }

    public void beginRound() {
        while (!arrived.isEmpty()) {
            arrived.removeFirst().run();
        }
    }

    /** See {@link OpenTransactions#replay}. */
    public boolean replayTransaction(Channel channel) {
        return context.transactions().replay(channel);
    }

    /** Records the round's changes to leased connections, and adds their outputs to the round's. */
    public void endRound() {
        if (nodes.isEmpty()) {
            return;
        }
        context.pendingOutputs().queueConfirms();
        context.writer().endRound();
        for (NodeSession node : nodes.values()) {
            node.endRound();
            if (!node.hasEnded() && node.lease().heapBytes() > MAX_UNRECEIVED_HEAP_BYTES) {
                LOG.warn(
                        "node {} does not take what is sent to its clients",
                        node.lease().saved().node());
                endLeases(node.lease().saved().node()::equals);
            }
        }
        nodes.values().removeIf(node -> node.hasEnded() && !node.hasConnections());
    }

    public void close() {
        nodes.values()
                .forEach(node -> node.connections()
                        .forEach(connection -> connection.account().close()));
    }

    private void handle(NodeLink link, ToLeader message) {
        if (message instanceof ToLeader.Attach attach) {
            attach(link, attach);
            return;
        }
        for (NodeSession node : nodes.values()) {
            if (node.isOn(link)) {
                handle(node, link, message);
            }
        }
    }

    private void handle(NodeSession node, NodeLink link, ToLeader message) {
        if (message instanceof ToLeader.Requests requests) {
            Optional.ofNullable(node.findOrOpen(requests.connection()))
                    .flatMap(connection -> connection.accept(requests))
                    .ifPresent(inbox);
        } else if (message instanceof ToLeader.Credit credit) {
            LeasedConnection connection = node.find(credit.connection());
            if (connection != null && connection.addCredit(credit.bytes())) {
                wake(connection);
            }
        } else if (message instanceof ToLeader.Received received) {
            node.received(received.count()).forEach(this::wake);
        } else if (message instanceof ToLeader.ReadParts read) {
            SplitBodyReader.of(context.engine().store)
                    .read(read.parts(), contents -> link.send(List.of(new ToNode.Parts(read.id(), contents))));
        } else if (message instanceof ToLeader.Leave) {
            end(node);
        }
    }

    private void attach(NodeLink link, ToLeader.Attach attach) {
        if (attach.lease() == ToLeader.Attach.NEW_LEASE) {
            endLeasesWhere(lease -> lease.saved().node().equals(link.node()));
            add(context.leases().begin(link.node())).attach(link, 0);
            return;
        }
        NodeSession node = nodes.get(attach.lease());
        if (node == null || node.hasEnded()) {
            // A deposed leader, which may not know the lease, commits nothing and so never says this.
            context.pendingOutputs().add(() -> link.send(List.of(new ToNode.Expired())));
        } else if (attach.receivedCount() <= node.lease().queuedCount()) {
            node.attach(link, attach.receivedCount());
        }
    }

    private NodeSession add(Lease lease) {
        NodeSession node = new NodeSession(context, lease.saved().id(), lease);
        nodes.put(node.leaseId(), node);
        return node;
    }

    private void wake(LeasedConnection connection) {
        delivery.prefetchHandler.drained(connection.connection());
    }

    private void endLeasesWhere(Predicate<Lease> which) {
        nodes.values().stream()
                .filter(node -> !node.hasEnded() && which.test(node.lease()))
                .forEach(this::end);
    }

    private void end(NodeSession node) {
        node.end();
        closeConnections(node);
    }

    /** A connection may be waiting for credit that will not come, so it is closed out of turn before it is removed. */
    private void closeConnections(NodeSession node) {
        JobScheduler jobs = context.engine().jobs;
        jobs.switchRequest();
        jobs.forEach(ScheduledTask.NO_HOST, node.connections().iterator(), connection -> {
            logins.forceClose(connection.connection(), "its node has lost its lease");
            inbox.accept(new Submission(connection, List.of(DISCONNECT), () -> {}));
        });
        jobs.switchRequest();
    }
}

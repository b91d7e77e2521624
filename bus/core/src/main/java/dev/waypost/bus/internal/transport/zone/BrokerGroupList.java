package dev.waypost.bus.internal.transport.zone;

import dev.waypost.bus.internal.transport.BrokerGroupTransport;
import dev.waypost.bus.zone.BrokerGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the clients, and the consumers on them, in step with a list of broker groups that may change. */
final class BrokerGroupList {
    private static final Logger LOG = LoggerFactory.getLogger(BrokerGroupList.class);

    private final Supplier<List<BrokerGroup>> list;
    private final Function<BrokerGroup, BrokerGroupTransport> connector;
    private final List<MultiBrokerConsumer> consumers = new ArrayList<>();
    private volatile List<BrokerGroupClient> clients = List.of();
    private String lastError = "";
    private boolean closed;

    BrokerGroupList(Supplier<List<BrokerGroup>> list, Function<BrokerGroup, BrokerGroupTransport> connector) {
        this.list = list;
        this.connector = connector;
        this.clients = clientsFor(list.get());
    }

    List<BrokerGroupClient> clients() {
        return clients;
    }

    synchronized void consume(MultiBrokerConsumer consumer) {
        consumers.add(consumer);
        clients.forEach(consumer::add);
    }

    /** Reads the list again, and returns whether it has changed. A faulty list is logged and ignored. */
    boolean refresh() {
        try {
            var groups = list.get();
            boolean changed = !groups.equals(
                    clients.stream().map(BrokerGroupClient::group).toList());
            if (changed) {
                change(groups);
            }
            lastError = "";
            return changed;
        } catch (RuntimeException e) {
            if (!lastError.equals(e.toString())) {
                LOG.error("The bus keeps its broker groups, since the new list is faulty: {}", e.getMessage());
            }
            lastError = e.toString();
            return false;
        }
    }

    private synchronized void change(List<BrokerGroup> groups) {
        if (closed) {
            return;
        }
        var before = clients;
        var after = clientsFor(groups);
        for (var added : after) {
            if (!before.contains(added)) {
                consumers.forEach(consumer -> consumer.add(added));
                added.start();
            }
        }
        clients = after;
        for (var removed : before) {
            if (!after.contains(removed)) {
                consumers.forEach(consumer -> consumer.remove(removed));
                removed.close();
            }
        }
        LOG.info("The broker groups are now {}", groups);
    }

    private List<BrokerGroupClient> clientsFor(List<BrokerGroup> groups) {
        BrokerGroup.checkNames(groups.stream().map(BrokerGroup::name).toList());
        // Creating clients checks all addresses before an existing client is changed. Until started, they hold nothing.
        var fresh = groups.stream()
                .map(group -> new BrokerGroupClient(group, connector.apply(group)))
                .toList();
        return fresh.stream().map(this::orExisting).toList();
    }

    private BrokerGroupClient orExisting(BrokerGroupClient fresh) {
        var group = fresh.group();
        for (var existing : clients) {
            if (existing.group().name().equals(group.name())
                    && existing.group().zone().equals(group.zone())) {
                existing.update(group);
                return existing;
            }
        }
        return fresh;
    }

    synchronized void close() {
        closed = true;
        clients.forEach(BrokerGroupClient::close);
    }
}

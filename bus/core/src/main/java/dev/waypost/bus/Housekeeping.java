package dev.waypost.bus;

import dev.waypost.bus.internal.ledger.BindingTable;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.thread.Loop;
import dev.waypost.bus.internal.zone.BrokerGroups;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * The background threads for this instance's groups. They enforce handler timeouts, share bindings with other
 * instances, and reconcile the dead queues.
 */
final class Housekeeping {
    private static final Duration BETWEEN_SUPERVISIONS = Duration.ofMillis(200);
    private static final Duration BETWEEN_REPORTS = BindingTable.HANDLED_FOR.dividedBy(4);
    private static final Duration BETWEEN_COMPARISONS = Duration.ofSeconds(10);

    private final BrokerGroups transport;
    private final Collection<Group> groups;
    private final Loop supervisor = new Loop("bus", this::supervise);

    /** Separate threads, so that a slow database or a long dead queue does not delay the timeouts. */
    private final List<Loop> onDatabase = new ArrayList<>();

    Housekeeping(Parts parts, BrokerGroups transport, Collection<Group> groups) {
        this.transport = transport;
        this.groups = groups;
        var storage = parts.storage();
        if (storage != null) {
            var watch = new DeadQueueWatch(parts, storage, transport, groups);
            onDatabase.add(new Loop("bindings", () -> exchangeBindings(storage.bindings())));
            onDatabase.add(new Loop("dead-queues", () -> {
                watch.compareAll();
                forgetDeletedQueues(storage.bindings());
                return BETWEEN_COMPARISONS;
            }));
        }
    }

    void start() {
        // Not a daemon: during an outage the AMQP client has no thread, and a JVM that only subscribes would exit.
        supervisor.startInForeground();
        onDatabase.forEach(Loop::start);
    }

    /** Runs the database work now, for a group that has just started. */
    void wake() {
        onDatabase.forEach(Loop::wake);
    }

    void stop(Deadline deadline) {
        supervisor.stop(deadline);
        onDatabase.forEach(loop -> loop.stop(deadline));
    }

    private Duration supervise() {
        groups.forEach(Group::supervise);
        return BETWEEN_SUPERVISIONS;
    }

    private Duration exchangeBindings(BindingTable table) throws SQLException {
        for (var group : groups) {
            group.reportBindings(table);
        }
        if (!groups.isEmpty()) {
            var rows = table.all();
            for (var group : groups) {
                group.bindings().learn(table, rows);
            }
        }
        return BETWEEN_REPORTS;
    }

    private void forgetDeletedQueues(BindingTable table) throws SQLException {
        for (var row : table.all().entrySet()) {
            if (!row.getValue() && transport.isQueueGone(row.getKey().queue())) {
                table.remove(row.getKey());
            }
        }
    }
}

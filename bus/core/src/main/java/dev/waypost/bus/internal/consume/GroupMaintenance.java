package dev.waypost.bus.internal.consume;

import dev.waypost.bus.internal.store.BindingTable;
import dev.waypost.bus.internal.thread.BackgroundLoop;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.zone.MultiBrokerTransport;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * The background threads for this instance's groups. They enforce handler timeouts, share bindings with other
 * instances, and reconcile the dead queues.
 */
public final class GroupMaintenance {
    private static final Duration SUPERVISE_INTERVAL = Duration.ofMillis(200);
    private static final Duration REPORT_INTERVAL = BindingTable.REPORT_TTL.dividedBy(4);
    private static final Duration RECONCILE_INTERVAL = Duration.ofSeconds(10);

    private final MultiBrokerTransport transport;
    private final Collection<ConsumerGroup> groups;
    private final BackgroundLoop supervisor = new BackgroundLoop("bus", this::supervise);

    /** Separate threads, so that a slow database or a long dead queue does not delay the timeouts. */
    private final List<BackgroundLoop> databaseLoops = new ArrayList<>();

    public GroupMaintenance(MultiBrokerTransport transport, Collection<ConsumerGroup> groups) {
        this.transport = transport;
        this.groups = groups;
    }

    /** For a bus with a database, before the start. */
    public void addDatabaseWork(BindingTable bindings, DeadQueueReconciler reconciler) {
        databaseLoops.add(new BackgroundLoop("bindings", () -> syncBindings(bindings)));
        databaseLoops.add(new BackgroundLoop("dead-queues", () -> {
            reconciler.reconcileAll(groups);
            removeBindingsOfDeletedQueues(bindings);
            return RECONCILE_INTERVAL;
        }));
    }

    public void start() {
        // Not a daemon: during an outage the AMQP client has no thread, and a JVM that only subscribes would exit.
        supervisor.startInForeground();
        databaseLoops.forEach(BackgroundLoop::start);
    }

    /** Runs the database work now, for a group that has just started. */
    public void wake() {
        databaseLoops.forEach(BackgroundLoop::wake);
    }

    public void stop(Deadline deadline) {
        supervisor.stop(deadline);
        databaseLoops.forEach(loop -> loop.stop(deadline));
    }

    private Duration supervise() {
        groups.forEach(ConsumerGroup::supervise);
        return SUPERVISE_INTERVAL;
    }

    private Duration syncBindings(BindingTable table) throws SQLException {
        for (var group : groups) {
            group.reportBindings(table);
        }
        if (!groups.isEmpty()) {
            var rows = table.all();
            for (var group : groups) {
                group.bindings().refresh(table, rows);
            }
        }
        return REPORT_INTERVAL;
    }

    private void removeBindingsOfDeletedQueues(BindingTable table) throws SQLException {
        for (var row : table.all().entrySet()) {
            if (!row.getValue() && transport.isQueueGone(row.getKey().queue())) {
                table.remove(row.getKey());
            }
        }
    }
}

package dev.waypost.bus.internal.consume;

import dev.waypost.bus.internal.store.history.FailedMessage;
import dev.waypost.bus.internal.store.history.FailedTable;
import dev.waypost.bus.internal.transport.DeadQueue;
import dev.waypost.bus.internal.transport.zone.MultiBrokerTransport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the table of failed messages in step with the dead queues of this instance's groups, for one thread. The two
 * differ when dead letters are redriven or discarded on the broker, or when a process dies before it lists one.
 */
public final class DeadQueueReconciler {
    private static final Logger LOG = LoggerFactory.getLogger(DeadQueueReconciler.class);

    /** A scan holds every dead letter unacked for a moment, so a longer queue is not scanned. */
    private static final int MAX_LETTERS = 10_000;

    private final FailedTable table;
    private final DeliverySettler settler;
    private final MultiBrokerTransport transport;
    private final @Nullable String topicPrefix;
    private final String consumedZone;

    /** Dead queues that do not exist, as broker group and name. Asking for them again would fill the broker's log. */
    private final Set<List<String>> absent = new HashSet<>();

    public DeadQueueReconciler(
            FailedTable table,
            DeliverySettler settler,
            MultiBrokerTransport transport,
            @Nullable String topicPrefix,
            String consumedZone) {
        this.table = table;
        this.settler = settler;
        this.transport = transport;
        this.topicPrefix = topicPrefix;
        this.consumedZone = consumedZone;
    }

    void reconcileAll(Collection<ConsumerGroup> groups) throws SQLException {
        table.migrate();
        table.expire();
        for (var group : groups) {
            String name = group.queues().deadQueue();
            if (settler.pollHasUnlistedDeadLetters(name)) {
                absent.removeIf(address -> address.get(1).equals(name));
            }
            var deadQueues = transport.deadQueues(name, topicPrefix);
            for (var client : transport.clients()) {
                var deadQueue = deadQueues.get(client.group().name());
                boolean consumed = consumedZone.isEmpty()
                        || consumedZone.equals(client.group().zone());
                try {
                    if (deadQueue != null && consumed && client.status().connected()) {
                        reconcile(group, client.group().name(), deadQueue);
                    }
                } catch (IOException | UncheckedIOException e) {
                    LOG.debug("Cannot look through {}", name, e);
                }
            }
        }
    }

    private void reconcile(ConsumerGroup group, String brokerGroup, DeadQueue deadQueue)
            throws SQLException, IOException {
        String name = group.queues().deadQueue();
        var address = List.of(brokerGroup, name);
        long listed = table.letterCount(name, brokerGroup);
        if (listed == 0 && absent.contains(address)) {
            return;
        }
        var size = deadQueue.size();
        if (size.isEmpty()) {
            absent.add(address);
            return;
        }
        absent.remove(address);
        if (size.getAsLong() != listed && size.getAsLong() <= MAX_LETTERS) {
            table.withDeadQueueLocked(name, connection -> correct(connection, group, brokerGroup, deadQueue));
        }
    }

    private Map<Long, Integer> correct(
            Connection connection, ConsumerGroup group, String brokerGroup, DeadQueue deadQueue) throws SQLException {
        String name = group.queues().deadQueue();
        var listed = table.copies(connection, name, brokerGroup);
        var found = new HashMap<Long, Integer>();
        try (var reader = deadQueue.read()) {
            for (var letter = reader.next(); letter != null; letter = reader.next()) {
                long id = FailedMessage.idOf(letter.envelope(), name);
                found.merge(id, 1, Integer::sum);
                if (!listed.containsKey(id)) {
                    table.add(connection, group.toFailedRow(letter));
                }
            }
            if (reader.hasShownAll()) {
                for (var row : listed.entrySet()) {
                    int copies = found.getOrDefault(row.getKey(), 0);
                    if (copies != row.getValue()) {
                        table.setCopies(connection, row.getKey(), copies);
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return found;
    }
}

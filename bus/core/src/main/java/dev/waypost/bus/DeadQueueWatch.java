package dev.waypost.bus;

import dev.waypost.bus.internal.ledger.Failure;
import dev.waypost.bus.internal.transport.DeadQueue;
import dev.waypost.bus.internal.zone.BrokerGroups;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the table of failed messages in step with the dead queues of this instance's groups, for one thread. The two
 * differ when dead letters are redriven or discarded on the broker, or when a process dies before it lists one.
 */
final class DeadQueueWatch {
    private static final Logger LOG = LoggerFactory.getLogger(DeadQueueWatch.class);

    /** A scan holds every dead letter unacked for a moment, so a longer queue is not scanned. */
    private static final int MAX_LETTERS = 10_000;

    private final Parts parts;
    private final Storage storage;
    private final BrokerGroups transport;
    private final Collection<Group> groups;

    /** Dead queues that do not exist, as broker group and name. Asking for them again would fill the broker's log. */
    private final Set<List<String>> absent = new HashSet<>();

    DeadQueueWatch(Parts parts, Storage storage, BrokerGroups transport, Collection<Group> groups) {
        this.parts = parts;
        this.storage = storage;
        this.transport = transport;
        this.groups = groups;
    }

    void compareAll() throws SQLException {
        storage.failed().migrate();
        storage.failed().age();
        for (var group : groups) {
            String name = group.destination().deadQueue();
            if (group.destination().takeUnlistedDeath()) {
                absent.removeIf(place -> place.get(1).equals(name));
            }
            var deadQueues = transport.deadQueues(name, parts.convention().topicPrefix());
            for (var member : transport.members()) {
                var deadQueue = deadQueues.get(member.group().name());
                boolean consumed = parts.consumedZone().isEmpty()
                        || parts.consumedZone().equals(member.group().zone());
                try {
                    if (deadQueue != null && consumed && member.status().connected()) {
                        compare(group, member.group().name(), deadQueue);
                    }
                } catch (IOException | UncheckedIOException e) {
                    LOG.debug("Cannot look through {}", name, e);
                }
            }
        }
    }

    private void compare(Group group, String brokerGroup, DeadQueue deadQueue) throws SQLException, IOException {
        String name = group.destination().deadQueue();
        var place = List.of(brokerGroup, name);
        long listed = storage.failed().letterCount(name, brokerGroup);
        if (listed == 0 && absent.contains(place)) {
            return;
        }
        var size = deadQueue.size();
        if (size.isEmpty()) {
            absent.add(place);
            return;
        }
        absent.remove(place);
        if (size.getAsLong() != listed && size.getAsLong() <= MAX_LETTERS) {
            storage.database().inTransaction(connection -> correct(connection, group, brokerGroup, deadQueue));
        }
    }

    private Map<Long, Integer> correct(Connection connection, Group group, String brokerGroup, DeadQueue deadQueue)
            throws SQLException {
        var table = storage.failed();
        String name = group.destination().deadQueue();
        table.takeTurnAt(connection, name);
        var listed = table.copies(connection, name, brokerGroup);
        var found = new HashMap<Long, Integer>();
        try (var reader = deadQueue.read()) {
            for (var letter = reader.next(); letter != null; letter = reader.next()) {
                long id = Failure.idOf(letter.envelope(), name);
                found.merge(id, 1, Integer::sum);
                if (!listed.containsKey(id)) {
                    table.add(connection, group.describe(letter));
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

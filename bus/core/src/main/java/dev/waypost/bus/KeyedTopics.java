package dev.waypost.bus;

import dev.waypost.bus.internal.codec.WireConvention;
import dev.waypost.bus.internal.input.ArgumentChecks;
import dev.waypost.bus.internal.input.Digest;
import dev.waypost.bus.internal.store.history.HistoryLevel;
import dev.waypost.bus.internal.store.outbox.KeyedTopicResolver;
import dev.waypost.bus.internal.store.outbox.KeyedTopicRow;
import dev.waypost.bus.internal.store.outbox.OutboxTable;
import dev.waypost.bus.internal.store.sql.Database;
import dev.waypost.bus.zone.BrokerGroup;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * The broker groups of the topics that have had keyed messages. To move a topic, {@link #hold} it, wait until its
 * subscribers have handled what the brokers have, and then {@link #move} it.
 */
public final class KeyedTopics {
    private static final long POLL_MILLIS = 20;

    private final Database database;
    private final WireConvention convention;
    private final Consumer<String> checkGroup;

    public record Topic(String name, List<String> brokerGroups, boolean held) {}

    KeyedTopics(Database database, WireConvention convention, Consumer<String> checkGroup) {
        this.database = database;
        this.convention = convention;
        this.checkGroup = checkGroup;
    }

    public List<Topic> list() {
        try {
            return KeyedTopicRow.all(database).stream()
                    .map(it -> new Topic(convention.topic(it.topic()), it.groups(), it.held()))
                    .toList();
        } catch (SQLException e) {
            throw new BusException("Cannot read the keyed topics", e);
        }
    }

    /**
     * Keeps the topic's keyed messages in the outbox, in every instance. Returns once none of them can still be in
     * flight, which takes a second, or after a crash up to a lease.
     */
    public void hold(String topic) throws InterruptedException {
        String name = convention.routingKey(topic);
        try {
            if (update("update #topics set held = 1 where topic_hash = ?", Digest.hex(name)) == 0
                    && KeyedTopicRow.of(database, List.of(name)).isEmpty()) {
                throw new BusException("The topic " + topic + " has had no keyed message, so there is nothing to hold");
            }
            Thread.sleep(KeyedTopicResolver.CACHE_TTL.toMillis());
            var underWay = leasedRows(name);
            while (!underWay.isEmpty()) {
                Thread.sleep(POLL_MILLIS);
                underWay.retainAll(leasedRows(name));
            }
        } catch (SQLException e) {
            throw new BusException("Cannot hold " + topic, e);
        }
    }

    private Set<Long> leasedRows(String topic) throws SQLException {
        return database
                .query(
                        "select id, topic from #outbox where lease_owner is not null and due_at > :now",
                        row -> Map.entry(row.getLong(1), row.getString(2)))
                .stream()
                .filter(row -> row.getValue().equals(topic))
                .map(Map.Entry::getKey)
                .collect(Collectors.toCollection(HashSet::new));
    }

    /**
     * Assigns a held topic to these broker groups, and releases its messages. A topic that has had no keyed message
     * needs no hold. From now on, new messages can overtake those that are still on the former groups.
     */
    public void move(String topic, List<String> brokerGroups) {
        String name = convention.routingKey(ArgumentChecks.literal("topic", topic));
        BrokerGroup.checkNames(brokerGroups).forEach(checkGroup);
        try {
            new KeyedTopicRow(name, brokerGroups, true).insert(database);
            if (update(
                            "update #topics set broker_groups = ?, held = 0 where topic_hash = ? and held = 1",
                            String.join(",", brokerGroups),
                            Digest.hex(name))
                    == 0) {
                throw new BusException("The topic " + topic
                        + " is not held. Hold it and let it drain, or its keys would lose their order");
            }
            new OutboxTable(database, HistoryLevel.NONE).wakeTopic(name);
        } catch (SQLException e) {
            throw new BusException("Cannot move " + topic, e);
        }
    }

    private int update(String sql, Object... parameters) throws SQLException {
        return database.withConnection(connection -> database.update(connection, sql, parameters));
    }
}

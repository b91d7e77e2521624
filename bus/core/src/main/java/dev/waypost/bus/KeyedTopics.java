package dev.waypost.bus;

import dev.waypost.bus.internal.codec.WireConvention;
import dev.waypost.bus.internal.input.ArgumentChecks;
import dev.waypost.bus.internal.store.history.HistoryLevel;
import dev.waypost.bus.internal.store.outbox.KeyedTopicResolver;
import dev.waypost.bus.internal.store.outbox.KeyedTopicRow;
import dev.waypost.bus.internal.store.outbox.OutboxTable;
import dev.waypost.bus.internal.store.sql.Database;
import dev.waypost.bus.zone.BrokerGroup;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;

/**
 * The broker groups of the topics that have had keyed messages. To move a topic, {@link #hold} it, wait until its
 * subscribers have handled what the brokers have, and then {@link #move} it.
 */
public final class KeyedTopics {
    private static final long POLL_MILLIS = 20;

    private final Database database;
    private final OutboxTable outbox;
    private final WireConvention convention;
    private final Consumer<String> checkGroup;

    public record Topic(String name, List<String> brokerGroups, boolean held) {}

    KeyedTopics(Database database, WireConvention convention, Consumer<String> checkGroup) {
        this.database = database;
        this.outbox = new OutboxTable(database, HistoryLevel.NONE);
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
            if (!KeyedTopicRow.hold(database, name)) {
                throw new BusException("The topic " + topic + " has had no keyed message, so there is nothing to hold");
            }
            Thread.sleep(KeyedTopicResolver.CACHE_TTL.toMillis());
            var inFlight = outbox.inFlight(name);
            while (!inFlight.isEmpty()) {
                Thread.sleep(POLL_MILLIS);
                inFlight.retainAll(outbox.inFlight(name));
            }
        } catch (SQLException e) {
            throw new BusException("Cannot hold " + topic, e);
        }
    }

    /**
     * Assigns a held topic to these broker groups, and releases its messages. A topic that has had no keyed message
     * needs no hold. From now on, new messages can overtake those that are still on the former groups.
     */
    public void move(String topic, List<String> brokerGroups) {
        String name = convention.routingKey(ArgumentChecks.literal("topic", topic));
        BrokerGroup.checkNames(brokerGroups).forEach(checkGroup);
        try {
            if (!KeyedTopicRow.assign(database, name, brokerGroups)) {
                throw new BusException("The topic " + topic
                        + " is not held. Hold it and let it drain, or its keys would lose their order");
            }
            outbox.wakeTopic(name);
        } catch (SQLException e) {
            throw new BusException("Cannot move " + topic, e);
        }
    }
}

package dev.waypost.bus.internal.store.outbox;

import dev.waypost.bus.internal.store.sql.Database;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.zone.MultiBrokerTransport;
import dev.waypost.bus.internal.transport.zone.Route;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Looks up the broker groups of keyed messages' topics, on which all senders agree through the database. A topic's
 * first keyed message records them, even while there is only one group, so that a group added later cannot take over
 * half of the topic's keys.
 */
public final class KeyedTopicResolver {
    /** For how long a sender may miss that a topic is held. */
    public static final Duration CACHE_TTL = Duration.ofSeconds(1);

    private final Database database;
    private final MultiBrokerTransport groups;
    private final Map<String, CachedRow> cache = new ConcurrentHashMap<>();

    private record CachedRow(KeyedTopicRow row, Deadline expiry) {}

    /** An envelope that is ready to go, or else the reason why it has to wait. */
    public record Resolved(Envelope envelope, @Nullable String problem) {}

    public KeyedTopicResolver(Database database, MultiBrokerTransport groups) {
        this.database = database;
        this.groups = groups;
    }

    public List<Resolved> resolve(List<Envelope> envelopes) throws SQLException {
        var found = new HashMap<String, KeyedTopicRow>();
        var unknown = new HashMap<String, Envelope>();
        for (var envelope : envelopes) {
            if (envelope.has(Headers.ORDER_KEY)) {
                var last = cache.get(envelope.topic());
                if (last == null || last.row().held() || last.expiry().hasPassed()) {
                    unknown.putIfAbsent(envelope.topic(), envelope);
                } else {
                    found.put(envelope.topic(), last.row());
                }
            }
        }
        lookUp(unknown, found);
        if (!unknown.isEmpty()) {
            record(unknown.values());
            lookUp(unknown, found);
        }
        return envelopes.stream()
                .map(envelope -> resolve(envelope, found.get(envelope.topic())))
                .toList();
    }

    private static Resolved resolve(Envelope envelope, @Nullable KeyedTopicRow row) {
        if (!envelope.has(Headers.ORDER_KEY)) {
            return new Resolved(envelope, null);
        }
        if (row == null) {
            return new Resolved(envelope, Route.noGroupInZone(envelope));
        }
        return row.held()
                ? new Resolved(envelope, "Its topic is held, to be moved to other broker groups")
                : new Resolved(envelope.with(Headers.KEYED_GROUPS, String.join(",", row.groups())), null);
    }

    /** Moves the topics that have a row from the unknown to the found. */
    private void lookUp(Map<String, Envelope> unknown, Map<String, KeyedTopicRow> found) throws SQLException {
        if (unknown.isEmpty()) {
            return;
        }
        cache.values().removeIf(it -> it.expiry().hasPassed());
        var expiry = Deadline.in(CACHE_TTL);
        for (var row : KeyedTopicRow.of(database, unknown.keySet())) {
            cache.put(row.topic(), new CachedRow(row, expiry));
            found.put(row.topic(), row);
            unknown.remove(row.topic());
        }
    }

    private void record(Collection<Envelope> firstOfTheirTopics) throws SQLException {
        for (var envelope : firstOfTheirTopics) {
            var names = groups.groupsForNewTopic(envelope);
            if (!names.isEmpty()) {
                new KeyedTopicRow(envelope.topic(), names, false).insert(database);
            }
        }
    }
}

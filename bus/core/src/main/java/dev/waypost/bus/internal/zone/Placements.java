package dev.waypost.bus.internal.zone;

import dev.waypost.bus.internal.sql.Database;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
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
public final class Placements {
    /** For how long a sender may miss that a topic is held. */
    public static final Duration FRESH_FOR = Duration.ofSeconds(1);

    private final Database database;
    private final BrokerGroups groups;
    private final Map<String, Known> known = new ConcurrentHashMap<>();

    private record Known(Placement placement, Deadline expiry) {}

    /** An envelope that is ready to go, or else the reason why it has to wait. */
    public record Placed(Envelope envelope, @Nullable String problem) {}

    public Placements(Database database, BrokerGroups groups) {
        this.database = database;
        this.groups = groups;
    }

    public List<Placed> place(List<Envelope> envelopes) throws SQLException {
        var found = new HashMap<String, Placement>();
        var unknown = new HashMap<String, Envelope>();
        for (var envelope : envelopes) {
            if (envelope.has(Headers.ORDER_KEY)) {
                var last = known.get(envelope.topic());
                if (last == null || last.placement().held() || last.expiry().hasPassed()) {
                    unknown.putIfAbsent(envelope.topic(), envelope);
                } else {
                    found.put(envelope.topic(), last.placement());
                }
            }
        }
        lookUp(unknown, found);
        if (!unknown.isEmpty()) {
            record(unknown.values());
            lookUp(unknown, found);
        }
        return envelopes.stream()
                .map(envelope -> place(envelope, found.get(envelope.topic())))
                .toList();
    }

    private static Placed place(Envelope envelope, @Nullable Placement placement) {
        if (!envelope.has(Headers.ORDER_KEY)) {
            return new Placed(envelope, null);
        }
        if (placement == null) {
            return new Placed(envelope, Route.noneAtHome(envelope));
        }
        return placement.held()
                ? new Placed(envelope, "Its topic is held, to be moved to other broker groups")
                : new Placed(envelope.with(Headers.KEYED_GROUPS, String.join(",", placement.groups())), null);
    }

    /** Moves the topics that have a row from the unknown to the found. */
    private void lookUp(Map<String, Envelope> unknown, Map<String, Placement> found) throws SQLException {
        if (unknown.isEmpty()) {
            return;
        }
        known.values().removeIf(it -> it.expiry().hasPassed());
        var expiry = Deadline.in(FRESH_FOR);
        for (var placement : Placement.of(database, unknown.keySet())) {
            known.put(placement.topic(), new Known(placement, expiry));
            found.put(placement.topic(), placement);
            unknown.remove(placement.topic());
        }
    }

    private void record(Collection<Envelope> firstOfTheirTopics) throws SQLException {
        for (var envelope : firstOfTheirTopics) {
            var names = groups.groupsForNewTopic(envelope);
            if (!names.isEmpty()) {
                new Placement(envelope.topic(), names, false).insert(database);
            }
        }
    }
}

package dev.waypost.bus;

import static java.util.Objects.requireNonNullElse;

import dev.waypost.bus.internal.ledger.BindingTable;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.QueuePlan;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * All bindings of one group as this instance knows them, including those of instances with other handlers. They decide
 * what happens to a message that no subscription here matches: it is requeued with a delay, or dead-lettered.
 */
final class GroupBindings {
    private static final Duration FOR_A_RUNNING_INSTANCE = Duration.ofMillis(500);
    private static final Duration FOR_AN_ABSENT_INSTANCE = Duration.ofSeconds(3);

    /** However many messages wait for an absent instance, they are redelivered at about 200 a second. */
    private static final Duration PER_MESSAGE = Duration.ofMillis(5);

    private static final int MAX_WATCHED_TOPICS = 100;

    private final Destination destination;
    private final Convention convention;
    private final Set<Binding> unbound = ConcurrentHashMap.newKeySet();
    private final Set<QueuePlan.Binding> unboundOnBroker = ConcurrentHashMap.newKeySet();
    private final Map<Binding, Returning> returning = new HashMap<>();

    /** For each binding, whether a running instance handles it. Null until the table has been read. */
    private volatile @Nullable Map<Binding, Boolean> known;

    private Deadline busyUntil = Deadline.in(Duration.ZERO);

    /**
     * A sample message of a topic that is not in the table. If it keeps being redelivered, nobody handles the topic.
     */
    private record Returning(String id, Deadline unclaimedFrom, Deadline goneFrom) {}

    GroupBindings(Destination destination) {
        this.destination = destination;
        this.convention = destination.parts().convention();
        this.known = destination.parts().storage() == null ? Map.of() : null;
    }

    static Binding binding(BindingTable.Entry row) {
        return new Binding(row.group(), row.topic(), row.tags(), row.allTags());
    }

    QueuePlan.Binding onBroker(Binding binding) {
        return new QueuePlan.Binding(
                convention.exchange(), convention.routingKey(binding.topic()), binding.tags(), binding.allTags());
    }

    void unbind(Binding binding) {
        unboundOnBroker.add(onBroker(binding));
        unbound.add(binding);
    }

    boolean isUnbound(Binding binding) {
        return unbound.contains(binding);
    }

    /** A live view. */
    Set<QueuePlan.Binding> unboundOnBroker() {
        return Collections.unmodifiableSet(unboundOnBroker);
    }

    void report(BindingTable table, Binding handled) throws SQLException {
        table.report(new BindingTable.Entry(
                destination.queue(), handled.group(), handled.topic(), handled.tags(), handled.allTags()));
    }

    /** Takes in the table's rows. An unbound binding stays in the table while an older instance still handles it. */
    void learn(BindingTable table, Map<BindingTable.Entry, Boolean> rows) throws SQLException {
        var own = new HashMap<Binding, Boolean>();
        for (var row : rows.entrySet()) {
            if (row.getKey().queue().equals(destination.queue())) {
                var binding = binding(row.getKey());
                if (row.getValue() || !unbound.contains(binding)) {
                    own.put(binding, row.getValue());
                } else {
                    table.remove(row.getKey());
                }
            }
        }
        known = own;
    }

    /** Whether the message came through a binding that has been removed, and no instance is there to handle it. */
    boolean isLeftOver(Envelope envelope) {
        return known != null && takers(envelope).isEmpty() && unbound.stream().anyMatch(it -> takes(it, envelope));
    }

    /**
     * The delay is random: a broker serves consumers in turn, so with equal delays a message could reach the wrong
     * instance for ever.
     */
    synchronized Duration waitForAnotherInstance(Envelope envelope) {
        var takers = takers(envelope);
        if (takers.isEmpty()) {
            watch(envelope);
        }
        if (takers.isEmpty() || takers.contains(true)) {
            return upTo(FOR_A_RUNNING_INSTANCE);
        }
        busyUntil = Deadline.in(busyUntil.left().plus(PER_MESSAGE));
        return busyUntil.left().plus(upTo(FOR_AN_ABSENT_INSTANCE));
    }

    private void watch(Envelope envelope) {
        Binding topic;
        try {
            topic = new Binding(destination.group(), convention.topic(envelope.topic()), envelope.tags(), true);
        } catch (IllegalArgumentException noSubscriptionCouldNameIt) {
            return;
        }
        returning.values().removeIf(it -> it.goneFrom().hasPassed());
        var watched = returning.get(topic);
        if (watched == null
                ? returning.size() < MAX_WATCHED_TOPICS
                : watched.id().equals(envelope.id())) {
            var unclaimedFrom = watched == null ? Deadline.in(BindingTable.HANDLED_FOR) : watched.unclaimedFrom();
            returning.put(
                    topic,
                    new Returning(envelope.id(), unclaimedFrom, Deadline.in(BindingTable.HANDLED_FOR.dividedBy(2))));
        }
    }

    /** The topics whose messages keep being redelivered, as bindings that would match them. */
    synchronized List<Binding> unclaimedTopics() {
        return returning.entrySet().stream()
                .filter(it -> it.getValue().unclaimedFrom().hasPassed()
                        && !it.getValue().goneFrom().hasPassed())
                .map(Map.Entry::getKey)
                .toList();
    }

    /** For each known binding that matches the message, whether a running instance handles it. */
    private List<Boolean> takers(Envelope envelope) {
        return requireNonNullElse(known, Map.<Binding, Boolean>of()).entrySet().stream()
                .filter(it -> takes(it.getKey(), envelope))
                .map(Map.Entry::getValue)
                .toList();
    }

    private boolean takes(Binding binding, Envelope envelope) {
        return binding.takes(convention.topic(envelope.topic()), envelope.tags());
    }

    private static Duration upTo(Duration longest) {
        return Duration.ofMillis(ThreadLocalRandom.current().nextLong(longest.toMillis() + 1));
    }
}

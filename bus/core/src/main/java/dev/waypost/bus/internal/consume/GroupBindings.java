package dev.waypost.bus.internal.consume;

import static java.util.Objects.requireNonNullElse;

import dev.waypost.bus.Binding;
import dev.waypost.bus.internal.codec.WireConvention;
import dev.waypost.bus.internal.input.TopicPatterns;
import dev.waypost.bus.internal.store.BindingTable;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.QueueSpec;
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
public final class GroupBindings {
    private static final Duration MAX_WAIT_FOR_RUNNING_INSTANCE = Duration.ofMillis(500);
    private static final Duration MAX_WAIT_FOR_ABSENT_INSTANCE = Duration.ofSeconds(3);

    /** However many messages wait for an absent instance, they are redelivered at about 200 a second. */
    private static final Duration WAIT_PER_MESSAGE = Duration.ofMillis(5);

    private static final int MAX_WATCHED_TOPICS = 100;

    private final GroupQueues queues;
    private final WireConvention convention;
    private final Set<Binding> unbound = ConcurrentHashMap.newKeySet();
    private final Set<QueueSpec.Binding> unboundOnBroker = ConcurrentHashMap.newKeySet();
    private final Map<Binding, Redelivery> redeliveries = new HashMap<>();

    /** For each binding, whether a running instance handles it. Null until the table has been read. */
    private volatile @Nullable Map<Binding, Boolean> known;

    private Deadline busyUntil = Deadline.in(Duration.ZERO);

    /**
     * A sample message of a topic that is not in the table. If it keeps being redelivered, nobody handles the topic.
     */
    private record Redelivery(String id, Deadline unclaimedFrom, Deadline goneFrom) {}

    GroupBindings(GroupQueues queues, WireConvention convention, boolean hasDatabase) {
        this.queues = queues;
        this.convention = convention;
        this.known = hasDatabase ? null : Map.of();
    }

    static boolean matches(Binding binding, String topic, List<String> tags) {
        var wanted = binding.tags();
        return TopicPatterns.overlap(binding.topic(), topic)
                && ((binding.allTags() || wanted.isEmpty())
                        ? tags.containsAll(wanted)
                        : !Collections.disjoint(tags, wanted));
    }

    public static Binding binding(BindingTable.Entry row) {
        return new Binding(row.group(), row.topic(), row.tags(), row.allTags());
    }

    QueueSpec.Binding onBroker(Binding binding) {
        return new QueueSpec.Binding(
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
    Set<QueueSpec.Binding> unboundOnBroker() {
        return Collections.unmodifiableSet(unboundOnBroker);
    }

    void report(BindingTable table, Binding handled) throws SQLException {
        table.report(new BindingTable.Entry(
                queues.queue(), handled.group(), handled.topic(), handled.tags(), handled.allTags()));
    }

    /** Takes in the table's rows. An unbound binding stays in the table while an older instance still handles it. */
    void refresh(BindingTable table, Map<BindingTable.Entry, Boolean> rows) throws SQLException {
        var own = new HashMap<Binding, Boolean>();
        for (var row : rows.entrySet()) {
            if (row.getKey().queue().equals(queues.queue())) {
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
        return known != null
                && handledFlags(envelope).isEmpty()
                && unbound.stream().anyMatch(it -> matches(it, envelope));
    }

    /**
     * The delay is random: a broker serves consumers in turn, so with equal delays a message could reach the wrong
     * instance for ever.
     */
    synchronized Duration requeueDelay(Envelope envelope) {
        var handledFlags = handledFlags(envelope);
        if (handledFlags.isEmpty()) {
            watch(envelope);
        }
        if (handledFlags.isEmpty() || handledFlags.contains(true)) {
            return randomUpTo(MAX_WAIT_FOR_RUNNING_INSTANCE);
        }
        busyUntil = Deadline.in(busyUntil.left().plus(WAIT_PER_MESSAGE));
        return busyUntil.left().plus(randomUpTo(MAX_WAIT_FOR_ABSENT_INSTANCE));
    }

    private void watch(Envelope envelope) {
        Binding topic;
        try {
            topic = new Binding(queues.group(), convention.topic(envelope.topic()), envelope.tags(), true);
        } catch (IllegalArgumentException noSubscriptionCouldNameIt) {
            return;
        }
        redeliveries.values().removeIf(it -> it.goneFrom().hasPassed());
        var watched = redeliveries.get(topic);
        if (watched == null
                ? redeliveries.size() < MAX_WATCHED_TOPICS
                : watched.id().equals(envelope.id())) {
            var unclaimedFrom = watched == null ? Deadline.in(BindingTable.REPORT_TTL) : watched.unclaimedFrom();
            redeliveries.put(
                    topic,
                    new Redelivery(envelope.id(), unclaimedFrom, Deadline.in(BindingTable.REPORT_TTL.dividedBy(2))));
        }
    }

    /** The topics whose messages keep being redelivered, as bindings that would match them. */
    public synchronized List<Binding> unclaimedTopics() {
        return redeliveries.entrySet().stream()
                .filter(it -> it.getValue().unclaimedFrom().hasPassed()
                        && !it.getValue().goneFrom().hasPassed())
                .map(Map.Entry::getKey)
                .toList();
    }

    /** For each known binding that matches the message, whether a running instance handles it. */
    private List<Boolean> handledFlags(Envelope envelope) {
        return requireNonNullElse(known, Map.<Binding, Boolean>of()).entrySet().stream()
                .filter(it -> matches(it.getKey(), envelope))
                .map(Map.Entry::getValue)
                .toList();
    }

    private boolean matches(Binding binding, Envelope envelope) {
        return matches(binding, convention.topic(envelope.topic()), envelope.tags());
    }

    private static Duration randomUpTo(Duration longest) {
        return Duration.ofMillis(ThreadLocalRandom.current().nextLong(longest.toMillis() + 1));
    }
}

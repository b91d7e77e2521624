package dev.waypost.bus;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.bus.internal.ledger.BindingTable;
import dev.waypost.bus.internal.ledger.FailedTable;
import dev.waypost.bus.internal.ledger.Failure;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Arrival;
import dev.waypost.bus.internal.transport.DeadQueue;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Feed;
import dev.waypost.bus.internal.transport.QueuePlan;
import dev.waypost.bus.internal.transport.Transport;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * This instance's subscriptions of one group. They share a queue, so that a key's order holds across their topics. The
 * group passes each message from that queue to the subscription that matches it.
 */
final class Group {
    private static final int MAX_QUEUE_NAME_BYTES = 230;
    private static final int MAX_PREFETCH = 65_535;

    private final Parts parts;
    private final String name;
    private final boolean broadcast;
    private final Destination destination;
    private final GroupBindings bindings;
    private final List<Subscriber<?>> subscribers = new CopyOnWriteArrayList<>();
    private volatile @Nullable Feed feed;
    private volatile boolean feedPaused;

    Group(Parts parts, String name, boolean broadcast) {
        this.parts = parts;
        this.name = name;
        this.broadcast = broadcast;
        String shared = parts.convention().queue(name);
        // The group's dead, delay and permit queues add suffixes to this name.
        Checks.range(
                "length in bytes of the queue name " + shared,
                shared.getBytes(UTF_8).length,
                1,
                MAX_QUEUE_NAME_BYTES - (broadcast ? 13 : 0));
        String queue = broadcast ? shared + "." + UUID.randomUUID().toString().substring(24) : shared;
        this.destination = new Destination(parts, name, queue, shared + ".dead");
        this.bindings = new GroupBindings(destination);
    }

    Destination destination() {
        return destination;
    }

    GroupBindings bindings() {
        return bindings;
    }

    void add(Subscription<?> added) {
        if (added.broadcast != broadcast) {
            throw new IllegalArgumentException(
                    "In the group '" + name + "', either all subscriptions broadcast or none");
        }
        added.topics.forEach(parts.convention()::routingKey);
        for (var subscriber : subscribers) {
            var other = subscriber.subscription();
            if (added.topics.stream().anyMatch(subscriber::takesTopic)) {
                throw new IllegalArgumentException("A group handles a message once, but in '" + name + "' both "
                        + other.topics + " and " + added.topics + " can match one. Give each a group of its own");
            }
        }
        added.bindings.stream().filter(bindings::isUnbound).findAny().ifPresent(Group::refuseAsHandled);
        subscribers.add(new Subscriber<>(parts, destination, added));
    }

    void unbind(Binding binding) {
        if (subscriptions().anyMatch(it -> it.bindings.contains(binding))) {
            refuseAsHandled(binding);
        }
        bindings.unbind(binding);
    }

    private static void refuseAsHandled(Binding binding) {
        throw new IllegalArgumentException(
                "The binding '" + binding + "' cannot be removed while a subscription has it");
    }

    static List<String> needs(Subscription<?> subscription) {
        var needs = new ArrayList<String>();
        if (!subscription.tags.isEmpty()) {
            needs.add(Feature.TAG_FILTER.title() + " (in " + subscription + ")");
        }
        if (subscription.rate != null) {
            needs.add(Feature.RATE_LIMIT.title() + " (in " + subscription + ")");
        }
        return needs;
    }

    List<String> needs() {
        return subscriptions()
                .flatMap(subscription -> needs(subscription).stream())
                .toList();
    }

    private Stream<Subscription<?>> subscriptions() {
        return subscribers.stream().map(Subscriber::subscription);
    }

    void start(Transport transport) {
        var convention = parts.convention();
        var plan = new QueuePlan(
                destination.queue(),
                destination.deadQueue(),
                subscriptions()
                        .flatMap(it -> it.bindings.stream())
                        .map(bindings::onBroker)
                        .toList(),
                bindings.unboundOnBroker(),
                broadcast,
                convention instanceof Convention.OfCap names ? names.cap().messageTtl() : null,
                Math.min(subscriptions().mapToInt(it -> it.prefetch).sum(), MAX_PREFETCH),
                parts.deliveryTimeout(),
                needs(),
                convention.topicPrefix(),
                parts.hasBrokerGroups() && !broadcast,
                parts.consumedZone());
        feed = transport.consume(plan, this::dispatch);
    }

    private void dispatch(Feed from, Arrival arrival) {
        var envelope = arrival.envelope();
        var subscriber = subscriberOf(envelope);
        if (subscriber != null && subscriber.isTaking()) {
            subscriber.accept(from, arrival);
        } else if (subscriber == null && (broadcast || bindings.isLeftOver(envelope))) {
            var reason = new BusException(
                    "The group '" + name + "' does not subscribe to this message on " + envelope.topic());
            destination.kill(arrival, null, null, reason, Duration.ZERO);
        } else {
            putBack(arrival);
        }
    }

    private @Nullable Subscriber<?> subscriberOf(Envelope envelope) {
        String topic = parts.convention().topic(envelope.topic());
        for (var subscriber : subscribers) {
            if (subscriber.takes(topic, envelope.tags())) {
                return subscriber;
            }
        }
        return null;
    }

    /**
     * The message keeps its key meanwhile. While the consumer is paused it cannot come back here, so it needs no delay.
     */
    private void putBack(Arrival arrival) {
        var wait = feedPaused ? Duration.ZERO : bindings.waitForAnotherInstance(arrival.envelope());
        arrival.retry(wait, "This instance of the group '" + name + "' has no handler free for it", false);
    }

    /** The row that lists a letter which was found in the dead queue. */
    FailedTable.Letter describe(DeadQueue.Letter letter) {
        var envelope = letter.envelope().with(Failure.QUEUE, letter.origin().orElse(destination.queue()));
        var subscriber = subscriberOf(envelope);
        boolean holdsKey = subscriber != null && subscriber.subscription().holdsKeyOf(envelope);
        return new FailedTable.Letter(envelope, name, destination.deadQueue(), null, holdsKey, letter.error());
    }

    /** Records which bindings this instance handles now. A broadcast queue has one instance, and needs no record. */
    void reportBindings(BindingTable table) throws SQLException {
        for (var subscriber : subscribers) {
            if (!broadcast && !subscriber.isPaused()) {
                for (var binding : subscriber.subscription().bindings) {
                    bindings.report(table, binding);
                }
            }
        }
    }

    /** Returns whether the name is the group's or that of one of its subscriptions. */
    boolean setPaused(String subscriptionOrGroup, boolean paused) {
        var named = subscribers.stream()
                .filter(it -> name.equals(subscriptionOrGroup)
                        || it.subscription().name.equals(subscriptionOrGroup))
                .toList();
        named.forEach(it -> it.setPaused(paused));
        supervise();
        return !named.isEmpty();
    }

    /** Times out overdue attempts, and requeues for other instances the messages that this one cannot start. */
    synchronized void supervise() {
        subscribers.forEach(Subscriber::enforceTimeouts);
        var current = feed;
        boolean noneTakes = subscribers.stream().noneMatch(Subscriber::isTaking);
        if (current != null && noneTakes != feedPaused) {
            current.setPaused(noneTakes);
            feedPaused = noneTakes;
        }
        subscribers.stream()
                .filter(it -> !it.isTaking())
                .forEach(it -> it.takeWaiting().forEach(this::putBack));
    }

    List<Monitor.SubscriptionState> states() {
        var current = feed;
        var ofFeed = current == null ? Optional.of("The bus is not started") : current.problem();
        return subscribers.stream()
                .map(subscriber -> {
                    Subscription<?> it = subscriber.subscription();
                    var problem = ofFeed.or(subscriber::problem);
                    return new Monitor.SubscriptionState(
                            it.name,
                            name,
                            destination.queue(),
                            it.topics,
                            it.tags,
                            broadcast,
                            it.concurrency,
                            it.ackMode,
                            problem.isEmpty() && !subscriber.isPaused(),
                            subscriber.isPaused(),
                            subscriber.running(),
                            problem.orElse(null));
                })
                .toList();
    }

    /** Starts no more handlers. */
    void stop() {
        subscribers.forEach(Subscriber::stop);
        Optional.ofNullable(feed).ifPresent(Feed::stop);
    }

    void close(Deadline deadline) {
        subscribers.forEach(subscriber -> subscriber.awaitEnd(deadline));
        Optional.ofNullable(feed).ifPresent(Feed::close);
    }
}

package dev.waypost.bus.internal.consume;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.bus.Binding;
import dev.waypost.bus.BusException;
import dev.waypost.bus.Monitor;
import dev.waypost.bus.internal.codec.WireConvention;
import dev.waypost.bus.internal.input.ArgumentChecks;
import dev.waypost.bus.internal.store.BindingTable;
import dev.waypost.bus.internal.store.history.FailedMessage;
import dev.waypost.bus.internal.store.history.FailedTable;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.BrokerFeatures;
import dev.waypost.bus.internal.transport.DeadQueue;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.InboundMessage;
import dev.waypost.bus.internal.transport.QueueConsumer;
import dev.waypost.bus.internal.transport.QueueSpec;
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
public final class ConsumerGroup {
    private static final int MAX_QUEUE_NAME_BYTES = 230;
    private static final int MAX_PREFETCH = 65_535;

    private final WireConvention convention;
    private final ConsumerSettings settings;
    private final AttemptContext context;
    private final String name;
    private final boolean broadcast;
    private final GroupQueues queues;
    private final GroupBindings bindings;
    private final List<SubscriptionExecutor<?>> executors = new CopyOnWriteArrayList<>();
    private volatile @Nullable QueueConsumer consumer;
    private volatile boolean consumerPaused;

    public ConsumerGroup(
            String name,
            boolean broadcast,
            WireConvention convention,
            ConsumerSettings settings,
            AttemptContext context) {
        this.convention = convention;
        this.settings = settings;
        this.context = context;
        this.name = name;
        this.broadcast = broadcast;
        String shared = convention.queue(name);
        // The group's dead, delay and permit queues add suffixes to this name.
        ArgumentChecks.range(
                "length in bytes of the queue name " + shared,
                shared.getBytes(UTF_8).length,
                1,
                MAX_QUEUE_NAME_BYTES - (broadcast ? 13 : 0));
        String queue = broadcast ? shared + "." + UUID.randomUUID().toString().substring(24) : shared;
        this.queues = new GroupQueues(name, queue, shared + ".dead");
        this.bindings = new GroupBindings(queues, convention, context.transactions() != null);
    }

    GroupQueues queues() {
        return queues;
    }

    public GroupBindings bindings() {
        return bindings;
    }

    public void add(SubscriptionSpec<?> added) {
        if (added.broadcast() != broadcast) {
            throw new IllegalArgumentException(
                    "In the group '" + name + "', either all subscriptions broadcast or none");
        }
        added.topics().forEach(convention::routingKey);
        for (var executor : executors) {
            var other = executor.subscription();
            if (added.topics().stream().anyMatch(executor::matchesTopic)) {
                throw new IllegalArgumentException("A group handles a message once, but in '" + name + "' both "
                        + other.topics() + " and " + added.topics() + " can match one. Give each a group of its own");
            }
        }
        added.bindings().stream().filter(bindings::isUnbound).findAny().ifPresent(ConsumerGroup::refuseAsHandled);
        executors.add(new SubscriptionExecutor<>(added, queues, settings, context));
    }

    public void unbind(Binding binding) {
        if (subscriptions().anyMatch(it -> it.bindings().contains(binding))) {
            refuseAsHandled(binding);
        }
        bindings.unbind(binding);
    }

    private static void refuseAsHandled(Binding binding) {
        throw new IllegalArgumentException(
                "The binding '" + binding + "' cannot be removed while a subscription has it");
    }

    private static List<String> requiredFeatures(SubscriptionSpec<?> subscription) {
        var features = new ArrayList<String>();
        if (!subscription.tags().isEmpty()) {
            features.add(BrokerFeatures.TAG_FILTER + " (in " + subscription + ")");
        }
        if (subscription.rate() != null) {
            features.add(BrokerFeatures.RATE_LIMIT + " (in " + subscription + ")");
        }
        return features;
    }

    public List<String> requiredFeatures() {
        return subscriptions()
                .flatMap(subscription -> requiredFeatures(subscription).stream())
                .toList();
    }

    private Stream<SubscriptionSpec<?>> subscriptions() {
        return executors.stream().map(SubscriptionExecutor::subscription);
    }

    public void start(Transport transport) {
        var spec = new QueueSpec(
                queues.queue(),
                queues.deadQueue(),
                subscriptions()
                        .flatMap(it -> it.bindings().stream())
                        .map(bindings::onBroker)
                        .toList(),
                bindings.unboundOnBroker(),
                broadcast,
                convention instanceof WireConvention.CapCompatible cap
                        ? cap.cap().messageTtl()
                        : null,
                Math.min(subscriptions().mapToInt(it -> it.prefetch()).sum(), MAX_PREFETCH),
                settings.deliveryTimeout(),
                requiredFeatures(),
                convention.topicPrefix(),
                settings.hasBrokerGroups() && !broadcast,
                settings.consumedZone());
        consumer = transport.consume(spec, this::dispatch);
    }

    private void dispatch(QueueConsumer from, InboundMessage inbound) {
        var envelope = inbound.envelope();
        var executor = executorFor(envelope);
        if (executor != null && executor.isAccepting()) {
            executor.accept(from, inbound);
        } else if (executor == null && (broadcast || bindings.isLeftOver(envelope))) {
            var reason = new BusException(
                    "The group '" + name + "' does not subscribe to this message on " + envelope.topic());
            context.settler().deadLetter(inbound, queues, null, null, reason, Duration.ZERO);
        } else {
            requeueForOtherInstance(inbound);
        }
    }

    private @Nullable SubscriptionExecutor<?> executorFor(Envelope envelope) {
        String topic = convention.topic(envelope.topic());
        for (var executor : executors) {
            if (executor.matches(topic, envelope.tags())) {
                return executor;
            }
        }
        return null;
    }

    /**
     * The message keeps its key meanwhile. While the consumer is paused it cannot come back here, so it needs no delay.
     */
    private void requeueForOtherInstance(InboundMessage inbound) {
        var wait = consumerPaused ? Duration.ZERO : bindings.requeueDelay(inbound.envelope());
        inbound.retry(wait, "This instance of the group '" + name + "' has no handler free for it", false);
    }

    /** The row that lists a letter which was found in the dead queue. */
    FailedTable.Letter toFailedRow(DeadQueue.Letter letter) {
        var envelope =
                letter.envelope().with(FailedMessage.QUEUE, letter.origin().orElse(queues.queue()));
        var executor = executorFor(envelope);
        boolean holdsKey = executor != null && executor.subscription().holdsKeyOf(envelope);
        return new FailedTable.Letter(envelope, name, queues.deadQueue(), null, holdsKey, letter.error());
    }

    /** Records which bindings this instance handles now. A broadcast queue has one instance, and needs no record. */
    void reportBindings(BindingTable table) throws SQLException {
        for (var executor : executors) {
            if (!broadcast && !executor.isPaused()) {
                for (var binding : executor.subscription().bindings()) {
                    bindings.report(table, binding);
                }
            }
        }
    }

    /** Returns whether the name is the group's or that of one of its subscriptions. */
    public boolean setPaused(String subscriptionOrGroup, boolean paused) {
        var named = executors.stream()
                .filter(it -> name.equals(subscriptionOrGroup)
                        || it.subscription().name().equals(subscriptionOrGroup))
                .toList();
        named.forEach(it -> it.setPaused(paused));
        supervise();
        return !named.isEmpty();
    }

    /** Times out overdue attempts, and requeues for other instances the messages that this one cannot start. */
    synchronized void supervise() {
        executors.forEach(SubscriptionExecutor::enforceTimeouts);
        var current = consumer;
        boolean noneAccepts = executors.stream().noneMatch(SubscriptionExecutor::isAccepting);
        if (current != null && noneAccepts != consumerPaused) {
            current.setPaused(noneAccepts);
            consumerPaused = noneAccepts;
        }
        executors.stream()
                .filter(it -> !it.isAccepting())
                .forEach(it -> it.drainWaiting().forEach(this::requeueForOtherInstance));
    }

    public List<Monitor.SubscriptionState> states() {
        var current = consumer;
        var consumerProblem = current == null ? Optional.of("The bus is not started") : current.problem();
        return executors.stream()
                .map(executor -> {
                    SubscriptionSpec<?> it = executor.subscription();
                    var problem = consumerProblem.or(executor::problem);
                    return new Monitor.SubscriptionState(
                            it.name(),
                            name,
                            queues.queue(),
                            it.topics(),
                            it.tags(),
                            broadcast,
                            it.concurrency(),
                            it.ackMode(),
                            problem.isEmpty() && !executor.isPaused(),
                            executor.isPaused(),
                            executor.running(),
                            problem.orElse(null));
                })
                .toList();
    }

    /** Starts no more handlers. */
    public void stop() {
        executors.forEach(SubscriptionExecutor::stop);
        Optional.ofNullable(consumer).ifPresent(QueueConsumer::stop);
    }

    public void close(Deadline deadline) {
        executors.forEach(executor -> executor.awaitTermination(deadline));
        Optional.ofNullable(consumer).ifPresent(QueueConsumer::close);
    }
}

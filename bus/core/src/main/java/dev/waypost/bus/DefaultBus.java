package dev.waypost.bus;

import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.ConnectionFactory;
import dev.waypost.bus.internal.codec.EnvelopeDecoder;
import dev.waypost.bus.internal.codec.EnvelopeEncoder;
import dev.waypost.bus.internal.codec.WireConvention;
import dev.waypost.bus.internal.input.ArgumentChecks;
import dev.waypost.bus.internal.publish.EventDispatcher;
import dev.waypost.bus.internal.store.sql.JdbcTransactions;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.BrokerStatus;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.amqp.AmqpTransport;
import dev.waypost.bus.internal.transport.zone.BrokerGroupClient;
import dev.waypost.bus.internal.transport.zone.MultiBrokerTransport;
import dev.waypost.bus.internal.transport.zone.ZoneSettings;
import dev.waypost.bus.zone.BrokerGroup;
import java.lang.reflect.Type;
import java.sql.Connection;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Puts the parts together, and starts and stops them in order. */
final class DefaultBus implements Bus {
    private static final Duration OUTBOX_FLUSH_TIMEOUT = Duration.ofSeconds(10);

    private final MultiBrokerTransport transport;
    private final Parts parts;
    private final Monitor monitor;
    private final List<String> required;
    private final Duration shutdownTimeout;
    private final Map<String, ConsumerGroup> groups = new ConcurrentSkipListMap<>();

    private final GroupMaintenance maintenance;
    private final PendingRequests requests;

    private final Map<String, PreparedMessageResolver> checkDesks = new ConcurrentSkipListMap<>();

    private final Object initiatorLock = new Object();
    private @Nullable DefaultInitiator initiator;
    private volatile State state = State.NEW;

    private enum State {
        NEW,
        STARTED,
        CLOSED
    }

    DefaultBus(BusBuilder settings, Supplier<List<BrokerGroup>> brokerGroups) {
        var convention = WireConvention.of(settings.prefix, settings.cap);
        var serializers = settings.serializers();
        String name = requireNonNullElse(settings.name, "waypost-bus");
        var origin = settings.zones.headers();
        if (settings.singleBroker && settings.dataSource == null) {
            origin.put(Headers.KEYED_GROUPS, BrokerGroup.DEFAULT);
        }
        var encoder = new EnvelopeEncoder(
                convention,
                serializers,
                new LinkedHashMap<>(settings.cloudEventsByTopic),
                settings.maxPayloadBytes,
                origin);
        var interceptors = List.copyOf(settings.interceptors);
        var events = new EventDispatcher(convention);
        interceptors.forEach(interceptor -> events.listen(interceptor::observe));
        transport = connecting(brokerGroups, settings.connectionSettings, name);
        settings.zones.check(brokerGroups());
        var store = settings.dataSource == null ? null : openStorage(settings, settings.dataSource, transport, events);
        var publisher =
                new Publisher(convention, encoder, interceptors, transport, events, store, settings.mayPublishDirectly);

        parts = new Parts(
                convention,
                encoder,
                new EnvelopeDecoder(convention, serializers),
                publisher,
                events,
                interceptors,
                store,
                settings.handlerThreads,
                settings.onDead,
                settings.inboxRetention,
                settings.deliveryTimeout,
                settings.handlerTimeout,
                !settings.singleBroker,
                settings.zones.consumedZone());
        requests = new PendingRequests(parts, transport, name);
        maintenance = new GroupMaintenance(parts, transport, groups.values());
        monitor = new DefaultMonitor(parts, transport, origin, groups.values());
        required = settings.required.stream().map(Feature::title).toList();
        shutdownTimeout = settings.shutdownTimeout;
    }

    private static Store openStorage(
            BusBuilder settings, DataSource pool, MultiBrokerTransport transport, EventDispatcher events) {
        var transactions = settings.transactions != null ? settings.transactions : new JdbcTransactions(pool);
        return StoreRegistry.open(
                settings, pool, (own, all) -> Store.open(settings, own, all, transactions, transport, events));
    }

    static MultiBrokerTransport connecting(
            Supplier<List<BrokerGroup>> groups, Consumer<ConnectionFactory> settings, String name) {
        return new MultiBrokerTransport(
                groups, group -> new AmqpTransport(group.name(), group.nodes(), settings, name));
    }

    private List<BrokerGroup> brokerGroups() {
        return transport.clients().stream().map(BrokerGroupClient::group).toList();
    }

    @Override
    public String publish(Message message) {
        return parts.publisher().publish(message);
    }

    @Override
    public String publish(Connection connection, Message message) {
        return parts.publisher().publish(connection, message);
    }

    @Override
    public <R> CompletableFuture<R> request(Message message, Type replyType, Duration timeout) {
        return requests.send(message, replyType, timeout);
    }

    @Override
    public void cancel(String messageId) {
        parts.publisher().cancel(messageId);
    }

    @Override
    public void cancel(Connection connection, String messageId) {
        parts.publisher().cancel(connection, messageId);
    }

    @Override
    public synchronized void checker(String name, Duration timeout, Checker checker) {
        checkOpen();
        var desk = new PreparedMessageResolver(parts, transport, name, timeout, checker);
        if (checkDesks.containsKey(name)) {
            throw new IllegalArgumentException("There is a checker '" + name + "' already");
        }
        if (state == State.STARTED) {
            check(transport.status(), desk.requiredFeatures());
            desk.start();
        }
        checkDesks.put(name, desk);
    }

    @Override
    public Prepared prepare(String checker, String reference, Message... messages) {
        var desk = checkDesks.get(ArgumentChecks.name("checker's name", checker));
        if (desk == null) {
            throw new IllegalArgumentException("There is no checker '" + checker + "', only " + checkDesks.keySet());
        }
        return desk.prepare(reference, List.of(messages));
    }

    @Override
    public <E extends Exception> void inTransaction(Work<E> work) throws E {
        var store = storage().orElseThrow(Store::missing);
        store.<E>inTransaction(transaction -> work.run(store.connectionForApplication(transaction)));
    }

    @Override
    public synchronized void subscribe(Subscription<?> subscription) {
        checkOpen();
        var group = groups.get(subscription.group);
        if (group != null && state == State.STARTED) {
            throw new IllegalStateException(
                    "The group '" + subscription.group + "' is running. Add all of its subscriptions before start()");
        }
        if (group == null) {
            group = new ConsumerGroup(parts, subscription.group, subscription.broadcast);
        }
        group.add(subscription);
        if (state == State.STARTED) {
            check(transport.status(), group.requiredFeatures());
            group.start(transport);
            storage()
                    .ifPresent(main ->
                            main.stores().opened().forEach(it -> it.outbox().retryAll()));
        }
        groups.put(subscription.group, group);
        maintenance.wake();
    }

    @Override
    public synchronized void unbind(Binding binding) {
        checkOpen();
        var group = groups.get(binding.group());
        if (group == null) {
            throw new IllegalArgumentException("This bus has no subscription in the group '" + binding.group()
                    + "'. To retire a whole group, delete its queue");
        }
        group.unbind(binding);
    }

    /** Not under the bus's own lock, which closing holds while it waits for handlers. */
    @Override
    public Initiator initiator() {
        synchronized (initiatorLock) {
            if (initiator == null) {
                checkOpen();
                initiator = new DefaultInitiator(parts.publisher(), storage().orElseThrow(Store::missing));
            }
            return initiator;
        }
    }

    @Override
    public <T> Guard<T> guard(String name, Class<T> reservationType, Guard.Ending<T> confirm, Guard.Ending<T> cancel) {
        var guard = new Guard<>(parts, storage().orElseThrow(Store::missing), name, reservationType);
        subscribe(guard.subscription(confirm, cancel));
        return guard;
    }

    @Override
    public synchronized Bus start() {
        checkOpen();
        if (state == State.STARTED) {
            return this;
        }
        try {
            var broker = transport.connect();
            transport.loginRefusal().ifPresent(refusal -> {
                throw new BusException(refusal);
            });
            check(broker, required);
            groups.values().forEach(group -> check(broker, group.requiredFeatures()));
            checkDesks.values().forEach(desk -> check(broker, desk.requiredFeatures()));
        } catch (BusException e) {
            close();
            throw e;
        }
        state = State.STARTED;
        requests.start();
        checkDesks.values().forEach(PreparedMessageResolver::start);

        groups.values().forEach(group -> group.start(transport));
        maintenance.start();
        storage().ifPresent(main -> main.stores().start());
        return this;
    }

    private static void check(BrokerStatus broker, List<String> features) {
        for (String feature : features) {
            broker.whyUnsupported(feature).ifPresent(lack -> {
                throw new BusException(lack);
            });
        }
    }

    private void checkOpen() {
        if (state == State.CLOSED) {
            throw new IllegalStateException("The bus is closed");
        }
    }

    @Override
    public KeyedTopics keyedTopics() {
        var store = storage().orElseThrow(Store::missing);
        if (store.stores().opened().size() > 1) {
            throw new IllegalStateException(
                    "Each tenant's database has its own keyed topics: use the topics command on each");
        }
        return new KeyedTopics(
                store.database(), parts.convention(), name -> ZoneSettings.checkListed(name, brokerGroups()));
    }

    @Override
    public Monitor monitor() {
        return monitor;
    }

    /** Handlers end first, since they publish. */
    @Override
    public synchronized void close() {
        if (state == State.CLOSED) {
            return;
        }
        state = State.CLOSED;
        var handlersEnd = Deadline.in(shutdownTimeout);
        groups.values().forEach(ConsumerGroup::stop);
        maintenance.stop(Deadline.in(Duration.ofSeconds(1)));
        groups.values().forEach(group -> group.close(handlersEnd));
        checkDesks.values().forEach(desk -> desk.close(handlersEnd));
        requests.close();
        synchronized (initiatorLock) {
            Optional.ofNullable(initiator).ifPresent(DefaultInitiator::close);
        }
        storage().ifPresent(main -> main.stores().stop(Deadline.in(OUTBOX_FLUSH_TIMEOUT)));
        transport.close();
    }

    private Optional<Store> storage() {
        return Optional.ofNullable(parts.store());
    }
}

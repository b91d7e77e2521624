package dev.waypost.bus;

import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.ConnectionFactory;
import dev.waypost.bus.internal.codec.EnvelopeDecoder;
import dev.waypost.bus.internal.codec.EnvelopeEncoder;
import dev.waypost.bus.internal.codec.WireConvention;
import dev.waypost.bus.internal.consume.AttemptContext;
import dev.waypost.bus.internal.consume.ConsumerGroup;
import dev.waypost.bus.internal.consume.ConsumerSettings;
import dev.waypost.bus.internal.consume.DeadQueueReconciler;
import dev.waypost.bus.internal.consume.DeliverySettler;
import dev.waypost.bus.internal.consume.GroupMaintenance;
import dev.waypost.bus.internal.input.ArgumentChecks;
import dev.waypost.bus.internal.monitor.DefaultMonitor;
import dev.waypost.bus.internal.publish.EventDispatcher;
import dev.waypost.bus.internal.publish.Publisher;
import dev.waypost.bus.internal.request.PendingRequests;
import dev.waypost.bus.internal.store.BusTransactions;
import dev.waypost.bus.internal.store.Store;
import dev.waypost.bus.internal.store.StoreRegistry;
import dev.waypost.bus.internal.store.outbox.KeyedTopicResolver;
import dev.waypost.bus.internal.store.sql.JdbcTransactions;
import dev.waypost.bus.internal.tcc.DefaultInitiator;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.BrokerStatus;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.amqp.AmqpTransport;
import dev.waypost.bus.internal.transport.zone.BrokerGroupClient;
import dev.waypost.bus.internal.transport.zone.MultiBrokerTransport;
import dev.waypost.bus.internal.transport.zone.ZoneSettings;
import dev.waypost.bus.internal.twophase.DecisionSender;
import dev.waypost.bus.internal.twophase.PreparedMessageResolver;
import dev.waypost.bus.zone.BrokerGroup;
import java.lang.reflect.Type;
import java.sql.Connection;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Wires the internal classes together, and starts and stops them in order. It is in the API's package because it reads
 * the builder's and the subscriptions' package-private state, and hands out the API's package-private constructors.
 */
final class DefaultBus implements Bus {
    private static final Duration OUTBOX_FLUSH_TIMEOUT = Duration.ofSeconds(10);

    private final WireConvention convention;
    private final EnvelopeEncoder encoder;
    private final EnvelopeDecoder decoder;
    private final MultiBrokerTransport transport;
    private final @Nullable StoreRegistry stores;
    private final @Nullable BusTransactions transactions;
    private final Publisher publisher;
    private final DecisionSender decisions;
    private final PendingRequests requests;
    private final ConsumerSettings consumerSettings;
    private final AttemptContext attemptContext;
    private final GroupMaintenance maintenance;
    private final Monitor monitor;
    private final List<String> requiredFeatures;
    private final Duration shutdownTimeout;
    private final Map<String, ConsumerGroup> groups = new ConcurrentSkipListMap<>();
    private final Map<String, PreparedMessageResolver> resolvers = new ConcurrentSkipListMap<>();
    private final Object initiatorLock = new Object();
    private @Nullable DefaultInitiator initiator;
    private volatile State state = State.NEW;

    private enum State {
        NEW,
        STARTED,
        CLOSED
    }

    DefaultBus(BusBuilder settings, Supplier<List<BrokerGroup>> brokerGroups) {
        String name = requireNonNullElse(settings.name, "waypost-bus");
        var interceptors = List.copyOf(settings.interceptors);
        var serializers = settings.serializers();
        var zones = settings.zoneSettings();
        var zoneHeaders = zones.headers();
        if (settings.singleBroker && settings.dataSource == null) {
            zoneHeaders.put(Headers.KEYED_GROUPS, BrokerGroup.DEFAULT);
        }
        convention = WireConvention.of(settings.prefix, settings.cap);
        encoder = new EnvelopeEncoder(
                convention,
                serializers,
                new LinkedHashMap<>(settings.cloudEventsByTopic),
                settings.maxPayloadBytes,
                zoneHeaders);
        decoder = new EnvelopeDecoder(convention, serializers);
        var events = new EventDispatcher(convention);
        interceptors.forEach(interceptor -> events.listen(interceptor::observe));

        transport = amqpTransport(brokerGroups, settings.connectionSettings, name);
        zones.check(brokerGroups());

        var pool = settings.dataSource;
        if (pool == null) {
            stores = null;
            transactions = null;
        } else {
            stores = new StoreRegistry(settings.storeSettings(pool), transport, events);
            transactions = new BusTransactions(
                    Objects.requireNonNullElseGet(settings.transactions, () -> new JdbcTransactions(pool)), stores);
        }
        var mainStore = Optional.ofNullable(stores).map(StoreRegistry::main);

        var keyedTopics = mainStore
                .map(store -> new KeyedTopicResolver(store.database(), transport))
                .orElse(null);
        publisher = new Publisher(
                convention,
                encoder,
                interceptors,
                transport,
                events,
                transactions,
                keyedTopics,
                settings.mayPublishDirectly);
        decisions = new DecisionSender(transport, interceptors);

        consumerSettings = new ConsumerSettings(
                settings.handlerThreads, settings.deliveryTimeout, !settings.singleBroker, zones.consumedZone());
        var settler = new DeliverySettler(
                convention,
                publisher,
                events,
                settings.onDead,
                mainStore.map(Store::history).orElse(null),
                mainStore.map(Store::failed).orElse(null));
        attemptContext = new AttemptContext(
                decoder, interceptors, transactions, settler, settings.handlerTimeout, settings.inboxRetention);
        requests = new PendingRequests(
                name, decoder, publisher, transport, transactions, consumerSettings, RequestFailed::new);
        var maintenance = new GroupMaintenance(transport, groups.values());
        mainStore.ifPresent(store -> maintenance.addDatabaseWork(
                store.bindings(),
                new DeadQueueReconciler(
                        store.failed(), settler, transport, convention.topicPrefix(), zones.consumedZone())));
        this.maintenance = maintenance;

        monitor = new DefaultMonitor(
                convention, transport, stores, events, zoneHeaders, groups.values(), Search::criteria);
        requiredFeatures = settings.required.stream().map(Feature::title).toList();
        shutdownTimeout = settings.shutdownTimeout;
    }

    static MultiBrokerTransport amqpTransport(
            Supplier<List<BrokerGroup>> groups, Consumer<ConnectionFactory> settings, String name) {
        return new MultiBrokerTransport(
                groups, group -> new AmqpTransport(group.name(), group.nodes(), settings, name));
    }

    private List<BrokerGroup> brokerGroups() {
        return transport.clients().stream().map(BrokerGroupClient::group).toList();
    }

    @Override
    public String publish(Message message) {
        return publisher.publish(message);
    }

    @Override
    public String publish(Connection connection, Message message) {
        return publisher.publish(connection, message);
    }

    @Override
    public <R> CompletableFuture<R> request(Message message, Type replyType, Duration timeout) {
        return requests.send(message, replyType, timeout);
    }

    @Override
    public void cancel(String messageId) {
        publisher.cancel(messageId);
    }

    @Override
    public void cancel(Connection connection, String messageId) {
        publisher.cancel(connection, messageId);
    }

    @Override
    public synchronized void checker(String name, Duration timeout, Checker checker) {
        checkOpen();
        var resolver = new PreparedMessageResolver(
                name,
                timeout,
                checker,
                convention,
                publisher,
                transport,
                consumerSettings,
                (id, brokerGroups) -> new Prepared(id, brokerGroups, decisions));
        if (resolvers.containsKey(name)) {
            throw new IllegalArgumentException("There is a checker '" + name + "' already");
        }
        if (state == State.STARTED) {
            checkFeatures(transport.status(), resolver.requiredFeatures());
            resolver.start();
        }
        resolvers.put(name, resolver);
    }

    @Override
    public Prepared prepare(String checker, String reference, Message... messages) {
        var resolver = resolvers.get(ArgumentChecks.name("checker's name", checker));
        if (resolver == null) {
            throw new IllegalArgumentException("There is no checker '" + checker + "', only " + resolvers.keySet());
        }
        return resolver.prepare(reference, List.of(messages));
    }

    @Override
    public <E extends Exception> void inTransaction(Work<E> work) throws E {
        var present = StoreRegistry.require(transactions);
        present.<E>inTransaction(transaction -> work.run(present.connectionForApplication(transaction)));
    }

    @Override
    public synchronized void subscribe(Subscription<?> subscription) {
        checkOpen();
        var spec = subscription.spec;
        var group = groups.get(spec.group());
        if (group != null && state == State.STARTED) {
            throw new IllegalStateException(
                    "The group '" + spec.group() + "' is running. Add all of its subscriptions before start()");
        }
        if (group == null) {
            group = new ConsumerGroup(spec.group(), spec.broadcast(), convention, consumerSettings, attemptContext);
        }
        group.add(spec);
        if (state == State.STARTED) {
            checkFeatures(transport.status(), group.requiredFeatures());
            group.start(transport);
            if (stores != null) {
                stores.opened().forEach(store -> store.outbox().retryAll());
            }
        }
        groups.put(spec.group(), group);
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

    /** Does not take the bus's own lock, which {@link #close} holds while it waits for handlers. */
    @Override
    public Initiator initiator() {
        synchronized (initiatorLock) {
            if (initiator == null) {
                checkOpen();
                initiator = new DefaultInitiator(
                        publisher,
                        StoreRegistry.require(transactions),
                        StoreRegistry.require(stores),
                        BranchCancelled::new);
            }
            return initiator;
        }
    }

    @Override
    public <T> Guard<T> guard(String name, Class<T> reservationType, Guard.Ending<T> confirm, Guard.Ending<T> cancel) {
        var database = StoreRegistry.require(stores).main().database();
        var guard = new Guard<>(name, reservationType, StoreRegistry.require(transactions), database, encoder, decoder);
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
            checkFeatures(broker, requiredFeatures);
            groups.values().forEach(group -> checkFeatures(broker, group.requiredFeatures()));
            resolvers.values().forEach(resolver -> checkFeatures(broker, resolver.requiredFeatures()));
        } catch (BusException e) {
            close();
            throw e;
        }
        state = State.STARTED;
        requests.start();
        resolvers.values().forEach(PreparedMessageResolver::start);
        groups.values().forEach(group -> group.start(transport));
        maintenance.start();
        if (stores != null) {
            stores.start();
        }
        return this;
    }

    private static void checkFeatures(BrokerStatus broker, List<String> features) {
        for (String feature : features) {
            broker.whyUnsupported(feature).ifPresent(reason -> {
                throw new BusException(reason);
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
        var opened = StoreRegistry.require(stores).opened();
        if (opened.size() > 1) {
            throw new IllegalStateException(
                    "Each tenant's database has its own keyed topics: use the topics command on each");
        }
        return new KeyedTopics(
                opened.get(0).database(), convention, name -> ZoneSettings.checkListed(name, brokerGroups()));
    }

    @Override
    public Monitor monitor() {
        return monitor;
    }

    /** Handlers end before the outbox does, since they publish. */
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
        resolvers.values().forEach(resolver -> resolver.close(handlersEnd));
        requests.close();
        synchronized (initiatorLock) {
            Optional.ofNullable(initiator).ifPresent(DefaultInitiator::close);
        }
        if (stores != null) {
            stores.stop(Deadline.in(OUTBOX_FLUSH_TIMEOUT));
        }
        transport.close();
    }
}

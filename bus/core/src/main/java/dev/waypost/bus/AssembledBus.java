package dev.waypost.bus;

import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.ConnectionFactory;
import dev.waypost.bus.internal.amqp.AmqpTransport;
import dev.waypost.bus.internal.sql.JdbcTransactions;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.BrokerStatus;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.zone.BrokerGroups;
import dev.waypost.bus.internal.zone.Member;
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
final class AssembledBus implements Bus {
    private static final Duration TO_SEND_THE_REST = Duration.ofSeconds(10);

    private final BrokerGroups transport;
    private final Parts parts;
    private final Monitor monitor;
    private final List<String> required;
    private final Duration shutdownTimeout;
    private final Map<String, Group> groups = new ConcurrentSkipListMap<>();

    private final Housekeeping housekeeping;
    private final Requests requests;

    private final Map<String, CheckDesk> checkDesks = new ConcurrentSkipListMap<>();

    private final Object initiatorLock = new Object();
    private @Nullable RecordingInitiator initiator;
    private volatile State state = State.NEW;

    private enum State {
        NEW,
        STARTED,
        CLOSED
    }

    AssembledBus(BusBuilder settings, Supplier<List<BrokerGroup>> brokerGroups) {
        var convention = Convention.of(settings.prefix, settings.cap);
        var serializers = settings.serializers();
        String name = requireNonNullElse(settings.name, "waypost-bus");
        var origin = settings.zoning.headers();
        if (settings.singleBroker && settings.dataSource == null) {
            origin.put(Headers.KEYED_GROUPS, BrokerGroup.DEFAULT);
        }
        var packer = new Packer(
                convention,
                serializers,
                new LinkedHashMap<>(settings.cloudEventsByTopic),
                settings.maxPayloadBytes,
                origin);
        var interceptors = List.copyOf(settings.interceptors);
        var events = new Events(convention);
        interceptors.forEach(interceptor -> events.listen(interceptor::observe));
        transport = connecting(brokerGroups, settings.connectionSettings, name);
        settings.zoning.check(brokerGroups());
        var storage =
                settings.dataSource == null ? null : openStorage(settings, settings.dataSource, transport, events);
        var publisher = new Publisher(
                convention, packer, interceptors, transport, events, storage, settings.mayPublishDirectly);

        parts = new Parts(
                convention,
                packer,
                new Unpacker(convention, serializers),
                publisher,
                events,
                interceptors,
                storage,
                settings.handlerThreads,
                settings.onDead,
                settings.inboxRetention,
                settings.deliveryTimeout,
                settings.handlerTimeout,
                !settings.singleBroker,
                settings.zoning.consumedZone());
        requests = new Requests(parts, transport, name);
        housekeeping = new Housekeeping(parts, transport, groups.values());
        monitor = new BusMonitor(parts, transport, origin, groups.values());
        required = settings.required.stream().map(Feature::title).toList();
        shutdownTimeout = settings.shutdownTimeout;
    }

    private static Storage openStorage(BusBuilder settings, DataSource pool, BrokerGroups transport, Events events) {
        var transactions = settings.transactions != null ? settings.transactions : new JdbcTransactions(pool);
        return Databases.open(
                settings, pool, (own, all) -> Storage.open(settings, own, all, transactions, transport, events));
    }

    static BrokerGroups connecting(
            Supplier<List<BrokerGroup>> groups, Consumer<ConnectionFactory> settings, String name) {
        return new BrokerGroups(groups, group -> new AmqpTransport(group.name(), group.nodes(), settings, name));
    }

    private List<BrokerGroup> brokerGroups() {
        return transport.members().stream().map(Member::group).toList();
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
        var desk = new CheckDesk(parts, transport, name, timeout, checker);
        if (checkDesks.containsKey(name)) {
            throw new IllegalArgumentException("There is a checker '" + name + "' already");
        }
        if (state == State.STARTED) {
            check(transport.status(), desk.needs());
            desk.start();
        }
        checkDesks.put(name, desk);
    }

    @Override
    public Prepared prepare(String checker, String reference, Message... messages) {
        var desk = checkDesks.get(Checks.name("checker's name", checker));
        if (desk == null) {
            throw new IllegalArgumentException("There is no checker '" + checker + "', only " + checkDesks.keySet());
        }
        return desk.prepare(reference, List.of(messages));
    }

    @Override
    public <E extends Exception> void inTransaction(Work<E> work) throws E {
        var storage = storage().orElseThrow(Storage::missing);
        storage.<E>inTransaction(transaction -> work.run(storage.connectionForApplication(transaction)));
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
            group = new Group(parts, subscription.group, subscription.broadcast);
        }
        group.add(subscription);
        if (state == State.STARTED) {
            check(transport.status(), group.needs());
            group.start(transport);
            storage()
                    .ifPresent(main ->
                            main.databases().opened().forEach(it -> it.outbox().retryAll()));
        }
        groups.put(subscription.group, group);
        housekeeping.wake();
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
                initiator = new RecordingInitiator(parts.publisher(), storage().orElseThrow(Storage::missing));
            }
            return initiator;
        }
    }

    @Override
    public <T> Guard<T> guard(String name, Class<T> reservationType, Guard.Ending<T> confirm, Guard.Ending<T> cancel) {
        var guard = new Guard<>(parts, storage().orElseThrow(Storage::missing), name, reservationType);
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
            transport.refusal().ifPresent(refusal -> {
                throw new BusException(refusal);
            });
            check(broker, required);
            groups.values().forEach(group -> check(broker, group.needs()));
            checkDesks.values().forEach(desk -> check(broker, desk.needs()));
        } catch (BusException e) {
            close();
            throw e;
        }
        state = State.STARTED;
        requests.start();
        checkDesks.values().forEach(CheckDesk::start);

        groups.values().forEach(group -> group.start(transport));
        housekeeping.start();
        storage().ifPresent(main -> main.databases().start());
        return this;
    }

    private static void check(BrokerStatus broker, List<String> features) {
        for (String feature : features) {
            broker.lack(feature).ifPresent(lack -> {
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
        var storage = storage().orElseThrow(Storage::missing);
        if (storage.databases().opened().size() > 1) {
            throw new IllegalStateException(
                    "Each tenant's database has its own keyed topics: use the topics command on each");
        }
        return new KeyedTopics(
                storage.database(), parts.convention(), name -> Zoning.checkListed(name, brokerGroups()));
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
        groups.values().forEach(Group::stop);
        housekeeping.stop(Deadline.in(Duration.ofSeconds(1)));
        groups.values().forEach(group -> group.close(handlersEnd));
        checkDesks.values().forEach(desk -> desk.close(handlersEnd));
        requests.close();
        synchronized (initiatorLock) {
            Optional.ofNullable(initiator).ifPresent(RecordingInitiator::close);
        }
        storage().ifPresent(main -> main.databases().stop(Deadline.in(TO_SEND_THE_REST)));
        transport.close();
    }

    private Optional<Storage> storage() {
        return Optional.ofNullable(parts.storage());
    }
}

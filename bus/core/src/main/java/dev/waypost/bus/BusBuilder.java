package dev.waypost.bus;

import com.rabbitmq.client.ConnectionFactory;
import dev.waypost.bus.internal.codec.SerializerRegistry;
import dev.waypost.bus.internal.input.ArgumentChecks;
import dev.waypost.bus.internal.store.StoreSettings;
import dev.waypost.bus.internal.transport.zone.ZoneSettings;
import dev.waypost.bus.jdbc.Dialect;
import dev.waypost.bus.jdbc.Schema;
import dev.waypost.bus.jdbc.Transactions;
import dev.waypost.bus.json.Serializer;
import dev.waypost.bus.zone.BrokerGroup;
import dev.waypost.bus.zone.GroupFile;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The settings of a {@link Bus}. Only the broker is required. */
public final class BusBuilder {
    static final Duration LEASE = Duration.ofSeconds(15);
    static final Duration POLL_INTERVAL = Duration.ofMillis(500);

    // Read by DefaultBus.
    final List<Interceptor> interceptors = new ArrayList<>();
    final Set<Feature> required = new TreeSet<>();
    final Map<String, CloudEvents> cloudEventsByTopic = new LinkedHashMap<>();
    boolean singleBroker;
    Consumer<ConnectionFactory> connectionSettings = factory -> {};
    boolean mayPublishDirectly;
    ThreadFactory handlerThreads = Executors.defaultThreadFactory();
    Consumer<DeadLetter> onDead = letter -> {};
    int maxPayloadBytes = 16 << 20;
    Duration inboxRetention = Duration.ofDays(7);
    Duration handlerTimeout = Duration.ofMinutes(30);
    Duration deliveryTimeout = Duration.ofMinutes(1);
    Duration shutdownTimeout = Duration.ofSeconds(30);

    @Nullable
    String name;

    @Nullable
    DataSource dataSource;

    @Nullable
    Transactions transactions;

    @Nullable
    String prefix;

    @Nullable
    Cap cap;

    // Passed on in serializers, zoneSettings, storeSettings and build.
    private final Map<String, Serializer> serializersByTopic = new LinkedHashMap<>();
    private final List<Serializer> serializersForReading = new ArrayList<>();
    private @Nullable Supplier<List<BrokerGroup>> brokerGroups;
    private @Nullable String zone;
    private boolean failOver;
    private boolean ownZoneOnly;
    private List<String> keyedGroups = List.of();
    private @Nullable String schema;
    private @Nullable Supplier<Map<String, DataSource>> tenants;
    private @Nullable Dialect dialect;
    private String tablePrefix = Schema.DEFAULT_TABLE_PREFIX;
    private boolean createSchema = true;
    private @Nullable Serializer serializer;
    private Duration lease = LEASE;
    private Duration pollInterval = POLL_INTERVAL;
    private Duration historyRetention = Duration.ofDays(1);
    private boolean historyPayloads;
    private Duration unroutedTimeout = Duration.ofDays(1);

    BusBuilder() {}

    /** An {@code amqp://} or {@code amqps://} address; for a cluster, one for each node. */
    public BusBuilder broker(URI... nodes) {
        brokerGroups(BrokerGroup.of(BrokerGroup.DEFAULT, BrokerGroup.DEFAULT, nodes));
        singleBroker = true;
        return this;
    }

    /** Several brokers or clusters, in place of one. */
    public BusBuilder brokerGroups(BrokerGroup... groups) {
        var list = List.of(groups);
        return brokerGroups(() -> list);
    }

    /** A list that the bus asks for twice a second, such as a {@link GroupFile}, so that groups can come and go. */
    public BusBuilder brokerGroups(Supplier<List<BrokerGroup>> groups) {
        this.brokerGroups = groups;
        singleBroker = false;
        return this;
    }

    /** The zone whose broker groups the bus publishes to. With no zone, it publishes to all groups. */
    public BusBuilder zone(String zone) {
        this.zone = BrokerGroup.checkName("zone", zone);
        return this;
    }

    /** Whether unkeyed messages go to other zones while all groups of the bus's zone are down. By default they wait. */
    public BusBuilder failOver(boolean allowed) {
        this.failOver = allowed;
        return this;
    }

    /** Whether the bus consumes only from its own zone, as an isolated unit. By default it consumes from all zones. */
    public BusBuilder ownZoneOnly(boolean isolated) {
        this.ownZoneOnly = isolated;
        return this;
    }

    /**
     * The broker groups that a topic gets with its first keyed message; by default those of the bus's zone. A bus with
     * no database cannot record that choice, so it needs this setting for keyed messages, the same in every instance.
     */
    public BusBuilder keyedGroups(String... names) {
        this.keyedGroups = BrokerGroup.checkNames(List.of(names));
        return this;
    }

    /** Adjusts the AMQP client, for a trust store for instance. */
    public BusBuilder connectionSettings(Consumer<ConnectionFactory> settings) {
        this.connectionSettings = settings;
        return this;
    }

    /** The application's name. It labels connections, and identifies outbox rows after the broker's address changes. */
    public BusBuilder name(String name) {
        this.name = ArgumentChecks.name("name", name);
        return this;
    }

    /** The application's database, preferably pooled. Without one there is no outbox and no inbox. */
    public BusBuilder dataSource(DataSource dataSource) {
        this.dataSource = dataSource;
        return this;
    }

    /**
     * The pools, by name, among which the {@link #dataSource} routes. Each gets tables and a relay, and the first is
     * the main database. The bus calls the supplier every second, so tenants can come and go.
     */
    public BusBuilder tenants(Supplier<Map<String, DataSource>> pools) {
        this.tenants = pools;
        return this;
    }

    /** Puts the tables into a schema of their own, which on MySQL is a database. */
    public BusBuilder schema(String schema) {
        this.schema = schema;
        return this;
    }

    /** Lets a bus with no database publish straight to the broker, where no rollback can take a message back. */
    public BusBuilder allowDirectPublish() {
        this.mayPublishDirectly = true;
        return this;
    }

    /** Makes the threads that handlers run on, such as virtual ones. */
    public BusBuilder handlerThreads(ThreadFactory threads) {
        this.handlerThreads = threads;
        return this;
    }

    /** A framework's transactions on that database, in place of plain JDBC's. */
    public BusBuilder transactions(Transactions transactions) {
        this.transactions = transactions;
        return this;
    }

    /** By default the dialect follows from the database's product name. */
    public BusBuilder dialect(Dialect dialect) {
        this.dialect = dialect;
        return this;
    }

    public BusBuilder tablePrefix(String tablePrefix) {
        this.tablePrefix = tablePrefix;
        return this;
    }

    /** False leaves the tables to a migration tool, and only checks their version. See {@link Schema}. */
    public BusBuilder createSchema(boolean create) {
        this.createSchema = create;
        return this;
    }

    public BusBuilder serializer(Serializer serializer) {
        this.serializer = serializer;
        return this;
    }

    /** Writes the topics of this pattern, and reads messages with its content type. The first matching pattern wins. */
    public BusBuilder serializer(String topics, Serializer serializer) {
        serializersByTopic.put(ArgumentChecks.pattern(topics), serializer);
        return this;
    }

    /** Reads the messages that have this serializer's content type, on any topic, and writes none. */
    public BusBuilder alsoRead(Serializer serializer) {
        serializersForReading.add(serializer);
        return this;
    }

    /** Publishes CloudEvents. It can be called again for other topics, and the first pattern that matches counts. */
    public BusBuilder cloudEvents(CloudEvents format) {
        format.topics().forEach(topics -> cloudEventsByTopic.put(topics, format));
        return this;
    }

    /** Puts this and a dot before every topic and group, so that environments can share a broker. */
    public BusBuilder prefix(String environment) {
        this.prefix = ArgumentChecks.literal("prefix", environment);
        return this;
    }

    /** Uses the names, headers and JSON of .NET's CAP. */
    public BusBuilder cap(Cap cap) {
        this.cap = cap;
        return this;
    }

    public BusBuilder interceptor(Interceptor interceptor) {
        interceptors.add(interceptor);
        return this;
    }

    /** Called for every group's dead letters, after the subscription's own callback. */
    public BusBuilder onDead(Consumer<DeadLetter> callback) {
        this.onDead = callback;
        return this;
    }

    /** Fails the start on a broker without this feature. What subscriptions need is checked anyway. */
    public BusBuilder require(Feature feature) {
        required.add(feature);
        return this;
    }

    /** 16 MiB by default, as on the broker. */
    public BusBuilder maxPayloadBytes(int bytes) {
        this.maxPayloadBytes = ArgumentChecks.range("payload limit", bytes, 1, 512 << 20);
        return this;
    }

    /** How long an outbox row belongs to the instance that took it, so also how long a crash delays it. */
    public BusBuilder lease(Duration lease) {
        this.lease = ArgumentChecks.duration("lease", lease, 1000);
        return this;
    }

    /** How often the relay looks for rows that nobody is sending. */
    public BusBuilder pollInterval(Duration interval) {
        this.pollInterval = ArgumentChecks.duration("poll interval", interval, 10);
        return this;
    }

    /** How long a duplicate is recognised; 7 days by default. */
    public BusBuilder inboxRetention(Duration retention) {
        this.inboxRetention = ArgumentChecks.duration("inbox retention", retention, 0);
        return this;
    }

    /** How long sent and handled messages are listed; a day by default. Zero records none. */
    public BusBuilder historyRetention(Duration retention) {
        this.historyRetention = ArgumentChecks.duration("history retention", retention, 0);
        return this;
    }

    /** Whether the lists of sent, handled and dead messages keep payloads for the history retention. By default not. */
    public BusBuilder historyPayloads(boolean kept) {
        this.historyPayloads = kept;
        return this;
    }

    /** How long a message waits in the outbox for a subscriber before it is listed as failed; a day by default. */
    public BusBuilder unroutedTimeout(Duration timeout) {
        this.unroutedTimeout = ArgumentChecks.duration("unrouted timeout", timeout, 0);
        return this;
    }

    /** After how long an attempt is interrupted and fails, unless its subscription says; 30 minutes by default. */
    public BusBuilder handlerTimeout(Duration timeout) {
        this.handlerTimeout = ArgumentChecks.duration("handler timeout", timeout, 1);
        return this;
    }

    /** After how long the broker takes messages back from a frozen process. It does not limit a handler. */
    public BusBuilder deliveryTimeout(Duration timeout) {
        this.deliveryTimeout = ArgumentChecks.duration("delivery timeout", timeout, 1000);
        return this;
    }

    /** How long closing waits for running handlers before it interrupts them. */
    public BusBuilder shutdownTimeout(Duration timeout) {
        this.shutdownTimeout = ArgumentChecks.duration("shutdown timeout", timeout, 0);
        return this;
    }

    SerializerRegistry serializers() {
        var standard = serializer;
        if (standard == null) {
            standard = cap == null ? Serializer.json() : Serializer.pascalCaseJson();
        }
        return new SerializerRegistry(
                standard, new LinkedHashMap<>(serializersByTopic), List.copyOf(serializersForReading));
    }

    ZoneSettings zoneSettings() {
        return new ZoneSettings(zone, failOver, ownZoneOnly, keyedGroups);
    }

    StoreSettings storeSettings(DataSource pool) {
        return new StoreSettings(
                pool,
                tenants,
                name,
                dialect,
                schema,
                tablePrefix,
                createSchema,
                lease,
                pollInterval,
                unroutedTimeout,
                historyRetention,
                historyPayloads);
    }

    /** Creates or checks the tables. It does not connect to the broker. */
    public Bus build() {
        if (brokerGroups == null) {
            throw new IllegalArgumentException("The bus has no broker: call broker(uri)");
        }
        if ((transactions != null || tenants != null) && dataSource == null) {
            throw new IllegalArgumentException(
                    "The bus has transactions or tenants but no database: call dataSource(pool)");
        }
        return new DefaultBus(this, brokerGroups);
    }
}

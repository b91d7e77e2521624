package dev.waypost.spring.autoconfigure;

import dev.waypost.bus.CloudEvents;
import dev.waypost.bus.Feature;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The settings of the bus.
 *
 * @param enabled Whether the application has a bus.
 * @param broker Address of the broker, amqp[s]://[USER:PASSWORD@]HOST[:PORT][/VHOST]; for a cluster, one for each node.
 * @param brokerGroups Several brokers or clusters by name, in place of one broker.
 * @param brokerGroupsFile File that lists the broker groups, in place of the properties. Changes to it take effect while the application runs.
 * @param zone Zone whose broker groups the application publishes to. With none, it publishes to all.
 * @param failOver Whether unkeyed messages go to other zones while all groups of the application's own are down.
 * @param ownZoneOnly Whether the application consumes from its own zone alone.
 * @param keyedGroups Broker groups of keyed topics that have none on record. By default those of the zone; required with no database.
 * @param username User to log in as, in place of the one in the address.
 * @param password Password to log in with, in place of the one in the address.
 * @param prefix Put, with a dot, before every topic and group, so that environments can share a broker.
 * @param require Features without which the broker stops the start. What subscriptions need is checked anyway.
 * @param maxPayloadSize Largest payload that can be published.
 * @param deliveryTimeout After how long the broker takes messages back from a frozen process. It does not limit a handler.
 * @param handlerTimeout After how long an attempt is interrupted and fails.
 * @param unbind Topics that groups no longer subscribe to. The bus removes no binding by itself.
 * @param shutdownTimeout How long shutdown waits for running handlers before it interrupts them.
 */
@ConfigurationProperties(prefix = "waypost.bus", ignoreUnknownFields = false)
record BusProperties(
        @DefaultValue("true") boolean enabled,
        @DefaultValue List<URI> broker,
        @DefaultValue Map<String, Group> brokerGroups,
        @Nullable String brokerGroupsFile,
        @Nullable String zone,
        @DefaultValue("false") boolean failOver,
        @DefaultValue("false") boolean ownZoneOnly,
        @DefaultValue List<String> keyedGroups,
        @Nullable String username,
        @Nullable String password,
        @Nullable String prefix,
        @DefaultValue Set<Feature> require,
        @DefaultValue("16MB") DataSize maxPayloadSize,
        @DefaultValue("1m") Duration deliveryTimeout,
        @DefaultValue("30m") Duration handlerTimeout,
        @DefaultValue List<Unbind> unbind,
        @DefaultValue("30s") Duration shutdownTimeout,
        @DefaultValue Database database,
        @DefaultValue Retries retry,
        @DefaultValue CapMode cap,
        @DefaultValue CloudEventsOut cloudEvents,
        @DefaultValue Embedded embedded,
        @DefaultValue Page page) {

    /**
     * A single broker or a cluster.
     *
     * @param zone Zone that it is in.
     * @param broker Its address; for a cluster, one for each node.
     * @param draining Whether it gets no more unkeyed messages and new topics.
     */
    record Group(
            @DefaultValue("default") String zone,
            @DefaultValue List<URI> broker,
            @DefaultValue("false") boolean draining) {}

    /**
     * A binding to remove, as the subscription had it.
     *
     * @param topic Its topic, with any wildcards.
     * @param group Its group. By default spring.application.name.
     * @param anyTag Its filter for any of these tags.
     * @param allTags Its filter for all of these tags.
     */
    record Unbind(
            @DefaultValue("") String topic,
            @Nullable String group,
            @DefaultValue List<String> anyTag,
            @DefaultValue List<String> allTags) {}

    /**
     * The outbox and the inbox.
     *
     * @param enabled Whether to use the application's database. False asks for publishing straight to the broker, which no rollback undoes, and for no inbox.
     * @param dataSource Name of the DataSource bean. By default the only or primary one.
     * @param transactionManager Name of the transaction manager bean for handlers. By default the only or primary one.
     * @param schema Schema of the bus's tables. By default the connection's.
     * @param tablePrefix Start of the names of the bus's tables.
     * @param createSchema Whether to create the tables. If not, their version is checked.
     * @param lease How long an outbox row belongs to the instance that took it, so also how long a crash delays it.
     * @param pollInterval How often the relay looks for rows that nobody is sending.
     * @param inboxRetention How long a duplicate is recognised.
     * @param historyRetention How long sent and handled messages are listed. Zero records none.
     * @param historyPayloads Whether the lists of sent, handled and dead messages keep their payloads.
     * @param unroutedTimeout How long a message waits for a subscriber before it is listed as failed.
     */
    record Database(
            @DefaultValue("true") boolean enabled,
            @Nullable String dataSource,
            @Nullable String transactionManager,
            @Nullable String schema,
            @DefaultValue("waypost_") String tablePrefix,
            @DefaultValue("true") boolean createSchema,
            @DefaultValue("15s") Duration lease,
            @DefaultValue("500ms") Duration pollInterval,
            @DefaultValue("7d") Duration inboxRetention,
            @DefaultValue("1d") Duration historyRetention,
            @DefaultValue("false") boolean historyPayloads,
            @DefaultValue("1d") Duration unroutedTimeout) {}

    /**
     * For the handlers that state none of their own.
     *
     * @param attempts Attempts in all before a message goes to the dead queue, 1 to 50.
     * @param firstWait Wait after the first failure.
     * @param multiplier By how much each wait is longer than the one before.
     * @param longestWait Longest wait between two attempts.
     * @param jitter By up to which fraction, 0 to 1, a wait is lengthened at random.
     */
    record Retries(
            @DefaultValue("10") int attempts,
            @DefaultValue("1s") Duration firstWait,
            @DefaultValue("2") double multiplier,
            @DefaultValue("5m") Duration longestWait,
            @DefaultValue("0.2") double jitter) {}

    /**
     * Sharing events with .NET.
     *
     * @param enabled Whether to use the names, headers and PascalCase JSON of .NET's CAP.
     * @param exchange CAP's ExchangeName.
     * @param version CAP's Version.
     * @param topicPrefix CAP's TopicNamePrefix. By default the bus's prefix.
     * @param groupPrefix CAP's GroupNamePrefix. By default the bus's prefix.
     * @param messageTtl The x-message-ttl of the groups' queues.
     */
    record CapMode(
            @DefaultValue("false") boolean enabled,
            @DefaultValue("cap.default.router") String exchange,
            @DefaultValue("v1") String version,
            @Nullable String topicPrefix,
            @Nullable String groupPrefix,
            @DefaultValue("10d") Duration messageTtl) {}

    /**
     * Publishing as CloudEvents. Reading them needs no setting.
     *
     * @param source The events' source, such as /shop/orders. Setting it turns CloudEvents on.
     * @param mode Whether the attributes are headers (binary, the default) or in the body (structured).
     * @param topics Patterns of the topics that it applies to. By default all.
     */
    record CloudEventsOut(
            @Nullable String source,
            CloudEvents.@Nullable Mode mode,
            @DefaultValue List<String> topics) {}

    /**
     * The broker that runs when none is configured.
     *
     * @param enabled Whether to run it, which needs waypost-broker on the class path. By default only in tests.
     * @param dataDirectory Where the embedded broker keeps its messages. By default waypost-data, or a temporary folder if the database is in memory.
     * @param port Port of the embedded broker, on loopback. Zero picks a free one.
     */
    record Embedded(
            @Nullable Boolean enabled,
            @Nullable String dataDirectory,
            @DefaultValue("0") int port) {}

    /**
     * The page that lists subscriptions and messages.
     *
     * @param enabled Whether to serve the page. It shows payloads to whoever the application's security lets through.
     * @param path Path of the page.
     */
    record Page(
            @DefaultValue("false") boolean enabled,
            @DefaultValue("/waypost") String path) {}

    @Override
    public String toString() {
        return "BusProperties[hidden, since they hold a password]";
    }
}

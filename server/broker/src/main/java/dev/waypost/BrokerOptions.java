package dev.waypost;

import dev.waypost.amqp.connection.AmqpLimits;
import dev.waypost.broker.BrokerSettings;
import dev.waypost.broker.HttpSettings;
import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.broker.tls.TlsSettings;
import dev.waypost.broker.webhook.AllowListEntry;
import dev.waypost.engine.api.EngineLimits;
import dev.waypost.engine.api.TopologyLimits;
import dev.waypost.engine.api.access.User;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.checkpoint.Retention;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The values that a {@link Waypost.Builder} has collected, and their defaults. */
final class BrokerOptions {
    static final int MEBIBYTE = 1 << 20;
    static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();

    final Set<String> virtualHosts = new LinkedHashSet<>();
    final List<AllowListEntry> webhookDestinations = new ArrayList<>();
    final TlsOptions tls = new TlsOptions();
    final ClusterOptions cluster = new ClusterOptions();
    Path dataDirectory = Path.of("data");
    int shards = 1;
    String bind = "127.0.0.1";
    int amqpPort = 5672;

    @Nullable
    Integer httpPort;

    @Nullable
    Integer metricsPort;

    @Nullable
    Path definitions;

    long historySize = 10L * 1024 * MEBIBYTE;
    Duration historyAge = Duration.ofDays(3);
    long minFreeDisk = 512 * MEBIBYTE;
    Function<RandomGenerator, User> firstUser = User::guest;
    String firstHost = "/";
    int maxMessageSize = 16 * MEBIBYTE;
    int maxRequestSize = 16 * MEBIBYTE;
    int maxHeaderNesting = 64;
    int maxChannels = 2047;
    int maxConnections = TopologyLimits.DEFAULT.maxConnections();
    int maxQueues = EngineLimits.DEFAULT.maxQueues();
    int maxExchanges = TopologyLimits.DEFAULT.maxExchanges();
    int maxBindings = TopologyLimits.DEFAULT.maxBindings();
    int maxConsumers = TopologyLimits.DEFAULT.maxConsumers();
    int maxUnacked = EngineLimits.DEFAULT.maxUnacked();
    long maxWorkMemory = HEAP_BYTES / 4;
    long maxStateMemory = HEAP_BYTES / 100 * 35;
    int maxTransactionOperations = EngineLimits.DEFAULT.maxTransactionOperations();
    long maxTransactionSize = EngineLimits.DEFAULT.maxTransactionBytes();
    Duration maxDelay = Duration.ofMillis(EngineLimits.DEFAULT.maxDelayMillis());
    int maxOrderKeys = EngineLimits.DEFAULT.maxOrderKeys();
    int maxDedupIds = EngineLimits.DEFAULT.maxDedupIds();
    int maxCancellations = EngineLimits.DEFAULT.maxCancellations();
    int maxDecisions = EngineLimits.DEFAULT.maxDecisions();
    Duration consumerTimeout = Duration.ofMillis(EngineLimits.DEFAULT.consumerTimeoutMillis());
    Duration loginTimeout = Duration.ofSeconds(10);
    Duration webhookTimeout = Duration.ofSeconds(30);

    BrokerSettings toSettings() {
        TlsSettings loaded = load(tls::load);
        return new BrokerSettings(
                dataDirectory,
                shards,
                new InetSocketAddress(bind, amqpPort),
                loaded,
                List.copyOf(virtualHosts),
                firstUser,
                firstHost,
                minFreeDisk,
                maxWorkMemory,
                StoreSettings.withRetention(new Retention(historySize, historyAge.toMillis())),
                new EngineLimits(
                        maxStateMemory,
                        maxTransactionSize,
                        maxTransactionOperations,
                        maxUnacked,
                        maxQueues,
                        maxDelay.toMillis(),
                        maxOrderKeys,
                        maxDedupIds,
                        maxCancellations,
                        consumerTimeout.toMillis(),
                        maxDecisions,
                        new TopologyLimits(maxExchanges, maxBindings, maxConsumers, maxConnections)),
                new AmqpLimits(maxMessageSize, maxHeaderNesting, maxChannels, loginTimeout),
                new HttpSettings(
                        addressOf(httpPort),
                        addressOf(metricsPort),
                        definitions,
                        loaded,
                        List.copyOf(webhookDestinations),
                        webhookTimeout,
                        maxRequestSize));
    }

    @Nullable
    ClusterSettings toClusterSettings() {
        return load(cluster::load);
    }

    private static <T> @Nullable T load(Supplier<@Nullable T> part) {
        try {
            return part.get();
        } catch (IllegalArgumentException unusable) {
            throw new WaypostException(String.valueOf(unusable.getMessage()), unusable);
        }
    }

    private @Nullable InetSocketAddress addressOf(@Nullable Integer port) {
        return port == null ? null : new InetSocketAddress(bind, port);
    }
}

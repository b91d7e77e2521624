package dev.waypost.broker;

import dev.waypost.amqp.connection.AmqpLimits;
import dev.waypost.broker.tls.TlsSettings;
import dev.waypost.engine.api.EngineLimits;
import dev.waypost.engine.api.access.User;
import dev.waypost.store.StoreSettings;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a broker is started with.
 *
 * @param shardCount the least number of shards
 * @param firstUser called only for a new data folder, since hashing a password takes a while
 * @param firstHost a virtual host that a new data folder gets, beside {@code /}
 */
public record BrokerSettings(
        Path dataDirectory,
        int shardCount,
        InetSocketAddress amqpAddress,
        @Nullable TlsSettings tls,
        List<String> virtualHosts,
        Function<RandomGenerator, User> firstUser,
        String firstHost,
        long minFreeDiskBytes,
        long maxWorkBytes,
        StoreSettings store,
        EngineLimits engine,
        AmqpLimits amqp,
        HttpSettings http) {
    /** These settings with the ports that were picked. */
    public BrokerSettings at(
            InetSocketAddress amqpAt, @Nullable InetSocketAddress httpAt, @Nullable InetSocketAddress metricsAt) {
        return new BrokerSettings(
                dataDirectory,
                shardCount,
                amqpAt,
                tls,
                virtualHosts,
                firstUser,
                firstHost,
                minFreeDiskBytes,
                maxWorkBytes,
                store,
                engine,
                amqp,
                http.at(httpAt, metricsAt));
    }

    public int maxMessageBytes() {
        return amqp.maxMessageBytes();
    }

    public int maxHeaderNesting() {
        return amqp.maxHeaderNesting();
    }

    public int maxConnections() {
        return engine.topology().maxConnections();
    }
}

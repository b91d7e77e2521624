package dev.waypost.spring.autoconfigure;

import dev.waypost.bus.Monitor;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;
import org.slf4j.LoggerFactory;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** Compares the handlers that can run at once with the connections that they can get. */
final class PoolSizeCheck {
    /** The names in Hikari, Tomcat, DBCP and UCP. */
    private static final List<String> PROPERTIES = List.of("maximumPoolSize", "maxActive", "maxTotal", "maxPoolSize");

    /** For the outbox's sender and relay, the history and the cleaner. */
    private static final int BACKGROUND_CONNECTIONS = 4;

    private PoolSizeCheck() {}

    static void warnIfTooSmall(List<BusRegistry.ConfiguredBus> buses) {
        var handlers = new HashMap<DataSource, Integer>();
        for (var configured : buses) {
            int concurrency = configured.bus().monitor().subscriptions().stream()
                    .mapToInt(Monitor.SubscriptionState::concurrency)
                    .sum();
            configured.database().pools().forEach(pool -> handlers.merge(pool, concurrency, Integer::sum));
        }
        handlers.forEach((pool, concurrency) -> size(pool)
                .filter(size -> size <= concurrency)
                .ifPresent(size -> LoggerFactory.getLogger(PoolSizeCheck.class)
                        .warn(
                                "The handlers' concurrency adds up to {}, but the pool {} has {} connections. Under load,"
                                        + " handlers and requests will wait for them. Give it {} and those for requests",
                                concurrency,
                                pool,
                                size,
                                concurrency + BACKGROUND_CONNECTIONS)));
    }

    private static Optional<Integer> size(DataSource pool) {
        if (pool instanceof DelegatingDataSource proxy) {
            return Optional.ofNullable(proxy.getTargetDataSource()).flatMap(PoolSizeCheck::size);
        }
        var bean = PropertyAccessorFactory.forBeanPropertyAccess(pool);
        return PROPERTIES.stream()
                .filter(bean::isReadableProperty)
                .map(name -> bean.getPropertyValue(name) instanceof Integer size ? size : 0)
                .filter(size -> size > 0)
                .findFirst();
    }
}

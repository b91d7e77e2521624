package dev.waypost.spring.autoconfigure;

import static dev.waypost.spring.autoconfigure.WaypostAutoConfiguration.nonBlank;
import static java.util.Objects.requireNonNull;

import dev.waypost.bus.BusBuilder;
import dev.waypost.bus.BusException;
import dev.waypost.spring.internal.transaction.SpringTransactions;
import dev.waypost.spring.internal.transaction.TransactionTracker;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.PlatformTransactionManager;

/** Selects the bus's {@code DataSource} and transaction manager, if any. It never guesses between several beans. */
final class DatabaseConfigurer {
    private static final Logger LOG = LoggerFactory.getLogger(DatabaseConfigurer.class);

    private final String path;
    private final BusProperties.Database settings;
    private final ListableBeanFactory beans;
    private final @Nullable SelectedDatabase selected;

    private record SelectedDatabase(DataSource pool, SpringTransactions transactions) {}

    /** The path is the prefix of the bus's properties, for error messages. */
    DatabaseConfigurer(
            String path, BusProperties.Database settings, ListableBeanFactory beans, TransactionTracker tracker) {
        this.path = path;
        this.settings = settings;
        this.beans = beans;
        var found = settings.enabled()
                ? bean(DataSource.class, "data-source", settings.dataSource())
                : Optional.<DataSource>empty();
        this.selected = found.map(DatabaseConfigurer::unwrapped)
                .map(pool -> new SelectedDatabase(
                        pool, new SpringTransactions(tracker, pool, () -> transactionManager(pool))))
                .orElse(null);
    }

    /** Through this proxy, the relay's commits would be those of the application's transaction. */
    private static DataSource unwrapped(DataSource pool) {
        return pool instanceof TransactionAwareDataSourceProxy proxy
                ? requireNonNull(proxy.getTargetDataSource())
                : pool;
    }

    private PlatformTransactionManager transactionManager(DataSource pool) {
        return bean(PlatformTransactionManager.class, "transaction-manager", settings.transactionManager())
                .orElseGet(() -> new DataSourceTransactionManager(pool));
    }

    private <T> Optional<T> bean(Class<T> type, String property, @Nullable String name) {
        var found = nonBlank(name)
                .map(it -> beans.getBean(it, type))
                .or(() -> Optional.ofNullable(beans.getBeanProvider(type).getIfUnique()));
        if (found.isEmpty() && beans.getBeanProvider(type).stream().findAny().isPresent()) {
            throw new BusException("There are several %s beans, %s. Name the bus's in %s.database.%s"
                    .formatted(type.getSimpleName(), List.of(beans.getBeanNamesForType(type)), path, property));
        }
        return found;
    }

    void configure(BusBuilder builder) {
        if (!settings.enabled()) {
            builder.allowDirectPublish();
            return;
        }
        if (selected == null) {
            LOG.warn(
                    "There is no DataSource, so the bus does not recognise duplicates, and refuses to publish unless"
                            + " {}.database.enabled=false",
                    path);
            return;
        }
        if (!targets().isEmpty()) {
            builder.tenants(this::targets);
        }
        nonBlank(settings.schema()).ifPresent(builder::schema);
        builder.dataSource(selected.pool())
                .transactions(selected.transactions())
                .tablePrefix(settings.tablePrefix().strip())
                .createSchema(settings.createSchema())
                .lease(settings.lease())
                .pollInterval(settings.pollInterval())
                .inboxRetention(settings.inboxRetention())
                .historyRetention(settings.historyRetention())
                .historyPayloads(settings.historyPayloads())
                .unroutedTimeout(settings.unroutedTimeout());
    }

    @Nullable
    SpringTransactions transactions() {
        return selected == null ? null : selected.transactions();
    }

    List<DataSource> pools() {
        if (selected == null) {
            return List.of();
        }
        var targets = targets();
        return targets.isEmpty()
                ? List.of(selected.pool())
                : targets.values().stream().distinct().toList();
    }

    /** The targets of a routing {@code DataSource}, the default first; otherwise none. */
    private Map<String, DataSource> targets() {
        return selected == null ? Map.of() : RoutingTargets.of(selected.pool());
    }

    /** Runs an empty transaction, so that a wrong transaction manager fails the start and not every message. */
    void checkTransactionManager() {
        try {
            if (selected != null && !RoutingTargets.lacksDefault(selected.pool())) {
                selected.transactions().inNew(transaction -> {});
            }
        } catch (Exception e) {
            throw new BusException("The bus cannot run a transaction", e);
        }
    }

    boolean isInMemory() throws SQLException {
        for (var pool : pools()) {
            try (var connection = pool.getConnection()) {
                if (!connection.getMetaData().getURL().startsWith("jdbc:h2:mem:")) {
                    return false;
                }
            }
        }
        return selected != null;
    }
}

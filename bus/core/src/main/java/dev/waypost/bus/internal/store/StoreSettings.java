package dev.waypost.bus.internal.store;

import dev.waypost.bus.internal.store.history.HistoryLevel;
import dev.waypost.bus.jdbc.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The builder's settings for the database. {@link dev.waypost.bus.BusBuilder} describes each. */
public record StoreSettings(
        DataSource dataSource,
        @Nullable Supplier<Map<String, DataSource>> tenants,
        @Nullable String applicationName,
        @Nullable Dialect dialect,
        @Nullable String schema,
        String tablePrefix,
        boolean createSchema,
        Duration lease,
        Duration pollInterval,
        Duration unroutedTimeout,
        Duration historyRetention,
        boolean historyPayloads) {
    Dialect dialectFor(Connection connection) throws SQLException {
        return dialect != null ? dialect : Dialect.of(connection.getMetaData().getDatabaseProductName());
    }

    HistoryLevel historyLevel() {
        if (historyRetention.isZero()) {
            return HistoryLevel.NONE;
        }
        return historyPayloads ? HistoryLevel.PAYLOADS : HistoryLevel.HEADERS;
    }
}

package dev.waypost.spring.autoconfigure;

import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** Finds the pools behind a routing {@code DataSource}, which may be wrapped, and may route to further ones. */
final class RoutingTargets {
    private RoutingTargets() {}

    /** The default first, and then by name, so that all instances agree on the first. Empty if it does not route. */
    static Map<String, DataSource> of(DataSource pool) {
        var targets = new LinkedHashMap<String, DataSource>();
        router(pool).ifPresent(router -> {
            Optional.ofNullable(router.getResolvedDefaultDataSource()).ifPresent(it -> add(targets, "(default)", it));
            var byName = new TreeMap<String, DataSource>();
            router.getResolvedDataSources().forEach((key, target) -> byName.put(String.valueOf(key), target));
            byName.forEach((name, target) -> add(targets, name, target));
        });
        return targets;
    }

    private static void add(Map<String, DataSource> targets, String name, DataSource target) {
        var inner = of(target);
        if (inner.isEmpty()) {
            targets.put(name, target);
        }
        inner.forEach((innerName, pool) -> targets.put(name + "/" + innerName, pool));
    }

    /** Such a router may give no connection to a thread without a tenant. */
    static boolean lacksDefault(DataSource pool) {
        return router(pool)
                .filter(it -> it.getResolvedDefaultDataSource() == null)
                .isPresent();
    }

    private static Optional<AbstractRoutingDataSource> router(DataSource pool) {
        try {
            return pool.isWrapperFor(AbstractRoutingDataSource.class)
                    ? Optional.of(pool.unwrap(AbstractRoutingDataSource.class))
                    : Optional.empty();
        } catch (SQLException doesNotWrap) {
            return Optional.empty();
        }
    }
}

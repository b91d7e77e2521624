package dev.waypost.bus.internal.store.sql;

import java.sql.SQLException;
import javax.sql.DataSource;

/** Where the bus's own connections come from. */
public interface ConnectionSource {
    <T> T use(Database.Work<T> work) throws SQLException;

    static ConnectionSource from(DataSource pool) {
        return new ConnectionSource() {
            @Override
            public <T> T use(Database.Work<T> work) throws SQLException {
                try (var connection = pool.getConnection()) {
                    return work.run(connection);
                }
            }
        };
    }
}

package dev.waypost.bus.internal.sql;

import java.sql.SQLException;
import javax.sql.DataSource;

/** Where the bus's own connections come from. */
public interface Connections {
    <T> T use(Database.Work<T> work) throws SQLException;

    static Connections from(DataSource pool) {
        return new Connections() {
            @Override
            public <T> T use(Database.Work<T> work) throws SQLException {
                try (var connection = pool.getConnection()) {
                    return work.run(connection);
                }
            }
        };
    }
}

package dev.waypost.bus.internal.store.sql;

import dev.waypost.bus.jdbc.Schema;
import java.sql.SQLException;
import org.slf4j.LoggerFactory;

/** Brings the tables to this release's version, or checks that they are. */
public final class SchemaMigration {
    private static final int TRIES = 30;
    private static final String COLUMN_EXISTS = "42S21";

    /** While a change waits for a table's lock, the running instances' statements wait behind it. */
    private static final int LOCK_WAIT_SECONDS = 2;

    private static final String NO_SUCH_SCHEMA_IN_H2 = "90079";

    private SchemaMigration() {}

    public static void run(Database database, Schema schema, boolean create) throws SQLException {
        for (int tries = 1; ; tries++) {
            int version = version(database);
            if (version >= Schema.VERSION) {
                // A later version only adds, so that a rolling deployment can go on with this one.
                return;
            }
            if (!create) {
                throw new SQLException(database.sql("The table #schema is missing or has version " + version + ", and "
                        + Schema.VERSION + " is needed. Apply Schema.script(" + version
                        + "), or let the bus create its tables"));
            }
            try {
                if (tries == 2) {
                    schema.createSchemaStatement().ifPresent(statement -> tryToExecute(database, statement));
                }
                for (String statement : schema.statements(version)) {
                    execute(database, statement);
                }
                return;
            } catch (SQLException e) {
                // Instances that start together can trip over each other even with "if not exists".
                if (tries == TRIES) {
                    throw e;
                }
            }
        }
    }

    /** Tried only after creating the tables has failed, since a schema's owner may have no right to create schemas. */
    private static void tryToExecute(Database database, String sql) {
        try {
            execute(database, sql);
        } catch (SQLException e) {
            LoggerFactory.getLogger(SchemaMigration.class).warn("Cannot {}: {}", sql, e.getMessage());
        }
    }

    /** One at a time in a process: H2 adds a column by copying the table, which two threads cannot do at once. */
    private static synchronized void execute(Database database, String sql) throws SQLException {
        int seconds = sql.startsWith("alter") && database.dialect().addsColumnsAtOnce() ? LOCK_WAIT_SECONDS : 0;
        try {
            database.withConnection(connection -> {
                try (var statement = connection.createStatement()) {
                    if (seconds > 0) {
                        statement.setQueryTimeout(seconds);
                    }
                    return statement.executeUpdate(sql);
                }
            });
        } catch (SQLException e) {
            if (!COLUMN_EXISTS.equals(e.getSQLState())) {
                throw e;
            }
        }
    }

    private static int version(Database database) throws SQLException {
        try {
            return database.query("select max(version) from #schema", row -> row.getInt(1))
                    .get(0);
        } catch (SQLException e) {
            // Class 42 holds every database's "no such table".
            if (String.valueOf(e.getSQLState()).startsWith("42") || NO_SUCH_SCHEMA_IN_H2.equals(e.getSQLState())) {
                return 0;
            }
            throw e;
        }
    }
}

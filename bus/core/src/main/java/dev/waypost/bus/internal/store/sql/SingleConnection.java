package dev.waypost.bus.internal.store.sql;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection that is kept, and opened anew after any failure. */
public final class SingleConnection implements ConnectionSource, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SingleConnection.class);

    private final String url;
    private volatile @Nullable Connection connection;

    public SingleConnection(String url) {
        this.url = url;
    }

    @Override
    public synchronized <T> T use(Database.Work<T> work) throws SQLException {
        var open = connection;
        if (open == null) {
            open = DriverManager.getConnection(url);
            connection = open;
        }
        try {
            return work.run(open);
        } catch (SQLException e) {
            close();
            throw e;
        }
    }

    @Override
    public void close() {
        try (var closing = connection) {
            connection = null;
            LOG.trace("Closing {}", closing);
        } catch (SQLException e) {
            LOG.debug("The connection did not close cleanly", e);
        }
    }
}

package dev.waypost.bus.internal.tcc;

import dev.waypost.bus.internal.sql.Connections;
import dev.waypost.bus.internal.sql.Database;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.thread.Loop;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One of the pool's connections, reserved for threads that already hold one. If each asked the pool for a second
 * connection, enough of them at once would exhaust the pool and deadlock.
 */
public final class SpareConnection implements Connections {
    private static final Logger LOG = LoggerFactory.getLogger(SpareConnection.class);
    private static final Duration EXCHANGED_AFTER = Duration.ofSeconds(10);
    private static final int PATIENCE_SECONDS = 10;

    private final DataSource pool;
    private final ReentrantLock turn = new ReentrantLock(true);
    private final Loop exchanging = new Loop("spare connection", this::exchange);
    private Connection connection;
    private boolean closed;

    public SpareConnection(DataSource pool) throws SQLException {
        this.pool = pool;
        this.connection = take();
        exchanging.start();
    }

    /** The work runs a second time if the connection turns out to have been lost. */
    @Override
    public <T> T use(Database.Work<T> work) throws SQLException {
        awaitTurn();
        try {
            return work.run(connection);
        } catch (SQLException e) {
            if (closed || connection.isValid(PATIENCE_SECONDS)) {
                throw e;
            }
            giveBack(connection);
            connection = take();
            return work.run(connection);
        } finally {
            turn.unlock();
        }
    }

    private void awaitTurn() throws SQLException {
        try {
            if (!turn.tryLock(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
                throw new SQLException("The connection for branches was not free within " + PATIENCE_SECONDS + " s");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SQLException("The thread was interrupted", e);
        }
    }

    /**
     * Swaps the connection, so that the pool can test and retire it. The new one is borrowed first, to leave no gap.
     */
    private Duration exchange() throws SQLException {
        var surplus = take();
        turn.lock();
        try {
            if (!closed) {
                var old = connection;
                connection = surplus;
                surplus = old;
            }
        } finally {
            turn.unlock();
        }
        giveBack(surplus);
        return EXCHANGED_AFTER;
    }

    private Connection take() throws SQLException {
        var taken = pool.getConnection();
        // A lazy proxy takes a real connection only once it is used.
        taken.isValid(PATIENCE_SECONDS);
        return taken;
    }

    public void close() {
        exchanging.stop(Deadline.in(Duration.ofSeconds(1)));
        turn.lock();
        try {
            closed = true;
            giveBack(connection);
        } finally {
            turn.unlock();
        }
    }

    private static void giveBack(Connection connection) {
        try {
            connection.close();
        } catch (SQLException e) {
            LOG.debug("The connection did not close cleanly", e);
        }
    }
}

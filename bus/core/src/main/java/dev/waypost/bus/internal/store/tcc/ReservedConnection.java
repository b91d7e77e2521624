package dev.waypost.bus.internal.store.tcc;

import dev.waypost.bus.internal.store.sql.ConnectionSource;
import dev.waypost.bus.internal.store.sql.Database;
import dev.waypost.bus.internal.thread.BackgroundLoop;
import dev.waypost.bus.internal.thread.Deadline;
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
public final class ReservedConnection implements ConnectionSource {
    private static final Logger LOG = LoggerFactory.getLogger(ReservedConnection.class);
    private static final Duration REPLACE_INTERVAL = Duration.ofSeconds(10);
    private static final int TIMEOUT_SECONDS = 10;

    private final DataSource pool;
    private final ReentrantLock lock = new ReentrantLock(true);
    private final BackgroundLoop replaceLoop = new BackgroundLoop("spare connection", this::replace);
    private Connection connection;
    private boolean closed;

    public ReservedConnection(DataSource pool) throws SQLException {
        this.pool = pool;
        this.connection = borrow();
        replaceLoop.start();
    }

    /** The work runs a second time if the connection turns out to have been lost. */
    @Override
    public <T> T use(Database.Work<T> work) throws SQLException {
        acquireLock();
        try {
            return work.run(connection);
        } catch (SQLException e) {
            if (closed || connection.isValid(TIMEOUT_SECONDS)) {
                throw e;
            }
            release(connection);
            connection = borrow();
            return work.run(connection);
        } finally {
            lock.unlock();
        }
    }

    private void acquireLock() throws SQLException {
        try {
            if (!lock.tryLock(TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
                throw new SQLException("The connection for branches was not free within " + TIMEOUT_SECONDS + " s");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SQLException("The thread was interrupted", e);
        }
    }

    /**
     * Swaps the connection, so that the pool can test and retire it. The new one is borrowed first, to leave no gap.
     */
    private Duration replace() throws SQLException {
        var surplus = borrow();
        lock.lock();
        try {
            if (!closed) {
                var old = connection;
                connection = surplus;
                surplus = old;
            }
        } finally {
            lock.unlock();
        }
        release(surplus);
        return REPLACE_INTERVAL;
    }

    private Connection borrow() throws SQLException {
        var taken = pool.getConnection();
        // A lazy proxy takes a real connection only once it is used.
        taken.isValid(TIMEOUT_SECONDS);
        return taken;
    }

    public void close() {
        replaceLoop.stop(Deadline.in(Duration.ofSeconds(1)));
        lock.lock();
        try {
            closed = true;
            release(connection);
        } finally {
            lock.unlock();
        }
    }

    private static void release(Connection connection) {
        try {
            connection.close();
        } catch (SQLException e) {
            LOG.debug("The connection did not close cleanly", e);
        }
    }
}

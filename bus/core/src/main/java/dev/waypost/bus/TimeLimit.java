package dev.waypost.bus;

import dev.waypost.bus.internal.thread.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The time that one attempt has. Either the attempt ends within it or it expires, and only the first settles the message. */
final class TimeLimit {
    private static final Logger LOG = LoggerFactory.getLogger(TimeLimit.class);

    private final Duration length;
    private final Deadline deadline;
    private State state = State.RUNNING;
    private @Nullable Thread thread = Thread.currentThread();
    private @Nullable Connection connection;

    private enum State {
        RUNNING,
        MET,
        EXPIRED
    }

    /** Made on the attempt's thread. */
    TimeLimit(Duration length) {
        this.length = length;
        this.deadline = Deadline.in(length);
    }

    /** The handler's connection while it is in its transaction, and null from then on. */
    synchronized void setConnection(@Nullable Connection connection) {
        this.connection = connection;
    }

    /** From now on the thread is not interrupted. */
    synchronized void leaveThread() {
        thread = null;
    }

    /** Returns false if it is too late. */
    synchronized boolean meet() {
        if (state == State.RUNNING) {
            state = State.MET;
        }
        return state == State.MET;
    }

    synchronized boolean hasExpired() {
        return state == State.EXPIRED;
    }

    /** Whether the handler still has its thread although its time has expired. */
    synchronized boolean isHung() {
        return state == State.EXPIRED && thread != null;
    }

    synchronized boolean isOver() {
        return state != State.RUNNING && thread == null;
    }

    /**
     * If the time is up, interrupts the handler and returns the failure, which shows where it was. Its connection is cut
     * too, or the next attempt would wait for the locks of a handler that ignores the interrupt.
     */
    synchronized Optional<Exception> expire() {
        if (state != State.RUNNING || !deadline.hasPassed()) {
            return Optional.empty();
        }
        state = State.EXPIRED;
        var failure = new TimeoutException("The handler did not finish within " + length);
        if (thread != null) {
            failure.setStackTrace(thread.getStackTrace());
            thread.interrupt();
        }
        try {
            if (connection != null) {
                connection.abort(Runnable::run);
            }
        } catch (SQLException e) {
            LOG.warn("The connection of a handler that timed out could not be cut", e);
        }
        return Optional.of(failure);
    }
}

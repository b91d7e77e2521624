package dev.waypost.bus.internal.consume;

import dev.waypost.bus.internal.thread.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The timeout of one attempt. The handler's thread and the supervising thread race: either the attempt finishes or the
 * timeout expires, and only the winner settles the message.
 */
final class HandlerTimeout {
    private static final Logger LOG = LoggerFactory.getLogger(HandlerTimeout.class);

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

    /** Must be created on the attempt's thread, which is the one to interrupt. */
    HandlerTimeout(Duration length) {
        this.length = length;
        this.deadline = Deadline.in(length);
    }

    /** The handler's connection while it is in its transaction, and null from then on. */
    synchronized void setConnection(@Nullable Connection connection) {
        this.connection = connection;
    }

    /** From now on the thread is not interrupted. */
    synchronized void detachThread() {
        thread = null;
    }

    /** Stops the timeout. Returns false if it has already expired. */
    synchronized boolean finishInTime() {
        if (state == State.RUNNING) {
            state = State.MET;
        }
        return state == State.MET;
    }

    synchronized boolean hasExpired() {
        return state == State.EXPIRED;
    }

    /** Whether the handler still occupies its thread after the timeout has expired. */
    synchronized boolean isHung() {
        return state == State.EXPIRED && thread != null;
    }

    synchronized boolean isOver() {
        return state != State.RUNNING && thread == null;
    }

    /**
     * If the time is up, interrupts the handler and returns an exception with the handler's stack trace. The handler's
     * connection is aborted too, or the next attempt would wait for the locks of a handler that ignores the interrupt.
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

package dev.waypost.bus.internal.transport;

import java.time.Duration;
import java.util.Optional;

/** Consumes one queue, and keeps its unacked messages from timing out. */
public interface QueueConsumer extends AutoCloseable {
    /** Why the queue is not being consumed. */
    Optional<String> problem();

    /** Takes one of a limited number of permits in each period, which all instances share under that name. */
    boolean tryPermit(String name, int limit, Duration period);

    /** While paused, it gets no new messages but keeps the queue bound. Messages in flight can still be settled. */
    void setPaused(boolean paused);

    /** Gets no more messages, and does not reconnect. Messages in flight can still be settled. */
    void stop();

    /** Requeues the unacked messages, without counting a failure. */
    @Override
    void close();
}

package dev.waypost.bus.internal.transport;

import java.time.Duration;
import java.util.Optional;

/** The consumption of one queue. Unsettled arrivals are kept from timing out. */
public interface Feed extends AutoCloseable {
    /** Why it is not consuming. */
    Optional<String> problem();

    /** Takes one of a limited number of permits in each period, which all instances share under that name. */
    boolean tryPermit(String name, int limit, Duration period);

    /** While it is paused it asks for no arrivals, but keeps its queue bound. Those that are here can be settled. */
    void setPaused(boolean paused);

    /** Asks for no more arrivals, and does not connect again. Those that are here can still be settled. */
    void stop();

    /** Gives unsettled arrivals back, without counting a failure. */
    @Override
    void close();
}

package dev.waypost.cluster.simulation;

import dev.waypost.cluster.connection.ConnectionLayer;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The time of leases and links. It is apart from the engines' wall clock, so a long pause makes no message expire. */
final class SteadyClock {
    private final NavigableMap<Long, List<Runnable>> timers = new TreeMap<>();
    private long millis;

    long millis() {
        return millis;
    }

    void after(long delayMillis, Runnable action) {
        timers.computeIfAbsent(millis + delayMillis, unused -> new ArrayList<>())
                .add(action);
    }

    void tick() {
        millis += ConnectionLayer.TICK_MILLIS;
        while (!timers.isEmpty() && timers.firstKey() <= millis) {
            timers.pollFirstEntry().getValue().forEach(Runnable::run);
        }
    }
}

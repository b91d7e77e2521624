package dev.waypost.engine.tally;

import java.util.HashMap;
import java.util.Map;

/** Each virtual host's message counters, which outlast its queues and exchanges. */
public final class Tallies {
    private final Map<String, Tally> byHost = new HashMap<>();

    public Tally of(String host) {
        return byHost.computeIfAbsent(host, unused -> new Tally(null));
    }

    /** New counters for a queue or an exchange. Whatever they count is added to the host's counters too. */
    public Tally within(String host) {
        return new Tally(of(host));
    }

    public void forget(String host) {
        byHost.remove(host);
    }
}

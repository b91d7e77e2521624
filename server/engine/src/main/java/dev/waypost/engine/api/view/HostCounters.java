package dev.waypost.engine.api.view;

import java.util.HashMap;
import java.util.Map;

/** Each virtual host's message counters, which outlast its queues and exchanges. */
public final class HostCounters {
    private final Map<String, MessageCounters> byHost = new HashMap<>();

    public MessageCounters of(String host) {
        return byHost.computeIfAbsent(host, unused -> new MessageCounters(null, WaitTimeBuckets.FINE));
    }

    /** New counters for a queue or an exchange. Whatever they count is added to the host's counters too. */
    public MessageCounters newChild(String host) {
        return new MessageCounters(of(host), WaitTimeBuckets.COARSE);
    }

    public void remove(String host) {
        byHost.remove(host);
    }
}

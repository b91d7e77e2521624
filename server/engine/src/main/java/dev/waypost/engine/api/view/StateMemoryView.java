package dev.waypost.engine.api.view;

import java.util.SortedMap;
import java.util.TreeMap;

/** How much of the memory for state each virtual host uses. What belongs to no host is under the empty name. */
public record StateMemoryView(long limitBytes, SortedMap<String, Long> bytesByHost) {
    /** With what another shard uses of the same limit. */
    public StateMemoryView plus(StateMemoryView other) {
        SortedMap<String, Long> sum = new TreeMap<>(bytesByHost);
        other.bytesByHost.forEach((host, bytes) -> sum.merge(host, bytes, Long::sum));
        return new StateMemoryView(limitBytes, sum);
    }
}

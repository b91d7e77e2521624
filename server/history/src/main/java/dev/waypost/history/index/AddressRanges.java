package dev.waypost.history.index;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A set of addresses. */
public final class AddressRanges {
    private final NavigableMap<Long, Long> endsByStart = new TreeMap<>();

    /** The ranges may overlap. Each end is raised to the highest so far, so a lookup needs only the nearest start. */
    AddressRanges(NavigableMap<Long, Long> ranges) {
        long furthest = 0;
        for (Map.Entry<Long, Long> range : ranges.entrySet()) {
            furthest = Math.max(furthest, range.getValue());
            endsByStart.put(range.getKey(), furthest);
        }
    }

    public boolean isEmpty() {
        return endsByStart.isEmpty();
    }

    public boolean contains(long address) {
        Map.Entry<Long, Long> range = endsByStart.floorEntry(address);
        return range != null && address < range.getValue();
    }
}

package dev.waypost.history.index;

import java.util.LinkedHashMap;
import java.util.Map;

/** A map that evicts its least recently used entry when it is full. */
public final class LruCache<K, V> extends LinkedHashMap<K, V> {
    private final int capacity;

    public LruCache(int capacity) {
        super(16, 0.75f, true);
        this.capacity = capacity;
    }

    @Override
    protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
        return size() > capacity;
    }
}

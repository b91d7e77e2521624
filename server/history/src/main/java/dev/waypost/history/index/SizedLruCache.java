package dev.waypost.history.index;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Evicts its least recently used values once their sizes exceed a limit. A cached value's size must not change. */
public final class SizedLruCache<K, V> {
    private final Map<K, V> values = new LinkedHashMap<>(16, 0.75f, true);
    private final long limitBytes;
    private final ToLongFunction<V> bytesOf;
    private long sizeBytes;

    public SizedLruCache(long limitBytes, ToLongFunction<V> bytesOf) {
        this.limitBytes = limitBytes;
        this.bytesOf = bytesOf;
    }

    public @Nullable V get(K key) {
        return values.get(key);
    }

    public void put(K key, V value) {
        V replaced = values.put(key, value);
        sizeBytes += bytesOf.applyAsLong(value) - (replaced == null ? 0 : bytesOf.applyAsLong(replaced));
        for (Iterator<V> eldestFirst = values.values().iterator(); sizeBytes > limitBytes; eldestFirst.remove()) {
            sizeBytes -= bytesOf.applyAsLong(eldestFirst.next());
        }
    }
}

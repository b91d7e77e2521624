package dev.waypost.history.index;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SizedLruCacheTest {
    @Test
    void evictsTheLeastRecentlyUsedUntilTheRestFits() {
        SizedLruCache<Integer, String> cache = new SizedLruCache<>(10, String::length);
        IntStream.range(0, 10).forEach(key -> cache.put(key, "x"));
        assertThat(cache.get(0)).isEqualTo("x");

        cache.put(1, "xxxx");

        assertThat(IntStream.range(0, 10).filter(key -> cache.get(key) == null)).containsExactly(2, 3, 4);
    }
}

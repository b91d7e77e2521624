package dev.waypost.engine.queue;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The messages of a priority level that wait for a retry or for their order key: their offsets, and roughly when they
 * were enqueued. Their index entries are in paged lists.
 */
public final class Parking {
    /** Once this many distinct seconds are tracked, a message is counted under an earlier second. */
    private static final int MAX_SECONDS = 1024;

    private final Numbers retrying;
    private final Numbers blocked;
    private final NavigableMap<Long, Long> countBySecondOfEntry = new TreeMap<>();

    private long retryingBytes;

    Parking(Numbers retrying, Numbers blocked) {
        this.retrying = retrying;
        this.blocked = blocked;
    }

    Parking() {
        this(new Numbers(), new Numbers());
    }

    static Parking read(Decoder in) {
        Parking parking = new Parking(Numbers.read(in), Numbers.read(in));
        in.list(second -> Map.entry(second.number(), second.number()))
                .forEach(second -> parking.countBySecondOfEntry.put(second.getKey(), second.getValue()));
        parking.retryingBytes = in.number();
        return parking;
    }

    Parking copy() {
        Parking copy = new Parking(retrying.copy(), blocked.copy());
        copy.countBySecondOfEntry.putAll(countBySecondOfEntry);
        copy.retryingBytes = retryingBytes;
        return copy;
    }

    void writeTo(Encoder out) {
        retrying.writeTo(out);
        blocked.writeTo(out);
        out.list(
                countBySecondOfEntry.entrySet(),
                (second, list) -> list.number(second.getKey()).number(second.getValue()));
        out.number(retryingBytes);
    }

    public Numbers retrying() {
        return retrying;
    }

    public Numbers blocked() {
        return blocked;
    }

    /** The total body size of the messages that wait for a retry. */
    long retryingBytes() {
        return retryingBytes;
    }

    boolean contains(long offset) {
        return blocked.contains(offset) || retrying.contains(offset);
    }

    long oldestEnteredAtMillis() {
        return countBySecondOfEntry.isEmpty() ? Long.MAX_VALUE : countBySecondOfEntry.firstKey() * 1000;
    }

    void add(Place place, boolean behindKey) {
        (behindKey ? blocked : retrying).add(place.offset());
        retryingBytes += behindKey ? 0 : place.entry().bodyBytes();
        long second = secondOf(place);
        countBySecondOfEntry.merge(countBySecondOfEntry.size() < MAX_SECONDS ? second : nearest(second), 1L, Long::sum);
    }

    boolean remove(Place place) {
        if (retrying.remove(place.offset())) {
            retryingBytes -= place.entry().bodyBytes();
        } else if (!blocked.remove(place.offset())) {
            return false;
        }
        countBySecondOfEntry.computeIfPresent(
                nearest(secondOf(place)), (second, count) -> count == 1 ? null : count - 1);
        return true;
    }

    private long nearest(long second) {
        Long earlier = countBySecondOfEntry.floorKey(second);
        return earlier == null ? countBySecondOfEntry.firstKey() : earlier;
    }

    private static long secondOf(Place place) {
        return place.entry().enteredAtMillis() / 1000;
    }
}

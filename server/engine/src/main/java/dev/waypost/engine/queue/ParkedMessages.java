package dev.waypost.engine.queue;

import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The messages of a priority level that wait for a retry or for their order key: their offsets, and roughly when they
 * were enqueued. Their index entries are in paged lists.
 */
public final class ParkedMessages {
    /** Once this many distinct seconds are tracked, a message is counted under an earlier second. */
    private static final int MAX_SECONDS = 1024;

    /** The two sets of offsets, without their elements. */
    private static final int SETS_BYTES = 400;
    /** An offset takes 2 bytes in a sparse set, and less in a dense one. */
    private static final int OFFSET_BYTES = 2;
    /** With a checkpoint's copy. */
    private static final int SECOND_BYTES = 110;

    private final CompressedLongSet retrying;
    private final CompressedLongSet blocked;
    private final NavigableMap<Long, Long> countBySecondOfEntry = new TreeMap<>();

    private long retryingBytes;

    ParkedMessages(CompressedLongSet retrying, CompressedLongSet blocked) {
        this.retrying = retrying;
        this.blocked = blocked;
    }

    ParkedMessages() {
        this(new CompressedLongSet(), new CompressedLongSet());
    }

    static ParkedMessages read(Decoder in) {
        ParkedMessages parked = new ParkedMessages(CompressedLongSet.read(in), CompressedLongSet.read(in));
        in.list(second -> Map.entry(second.number(), second.number()))
                .forEach(second -> parked.countBySecondOfEntry.put(second.getKey(), second.getValue()));
        parked.retryingBytes = in.number();
        return parked;
    }

    ParkedMessages copy() {
        ParkedMessages copy = new ParkedMessages(retrying.copy(), blocked.copy());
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

    public CompressedLongSet retrying() {
        return retrying;
    }

    public CompressedLongSet blocked() {
        return blocked;
    }

    /** The total body size of the messages that wait for a retry. */
    long retryingBytes() {
        return retryingBytes;
    }

    long memoryBytes() {
        long count = retrying.size() + blocked.size();
        return count == 0 ? 0 : SETS_BYTES + count * OFFSET_BYTES + (long) countBySecondOfEntry.size() * SECOND_BYTES;
    }

    boolean contains(long offset) {
        return blocked.contains(offset) || retrying.contains(offset);
    }

    long oldestEnteredAtMillis() {
        return countBySecondOfEntry.isEmpty() ? Long.MAX_VALUE : countBySecondOfEntry.firstKey() * 1000;
    }

    void add(QueuedMessage queued, boolean behindKey) {
        (behindKey ? blocked : retrying).add(queued.offset());
        retryingBytes += behindKey ? 0 : queued.entry().bodyBytes();
        long second = secondOf(queued);
        countBySecondOfEntry.merge(countBySecondOfEntry.size() < MAX_SECONDS ? second : nearest(second), 1L, Long::sum);
    }

    boolean remove(QueuedMessage queued) {
        if (retrying.remove(queued.offset())) {
            retryingBytes -= queued.entry().bodyBytes();
        } else if (!blocked.remove(queued.offset())) {
            return false;
        }
        countBySecondOfEntry.computeIfPresent(
                nearest(secondOf(queued)), (second, count) -> count == 1 ? null : count - 1);
        return true;
    }

    private long nearest(long second) {
        Long earlier = countBySecondOfEntry.floorKey(second);
        return earlier == null ? countBySecondOfEntry.firstKey() : earlier;
    }

    private static long secondOf(QueuedMessage queued) {
        return queued.entry().enteredAtMillis() / 1000;
    }
}

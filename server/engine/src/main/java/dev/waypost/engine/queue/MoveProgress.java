package dev.waypost.engine.queue;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * How far the source or the target of a queue's move has got with its part.
 *
 * @param flushedMask on the source, the shards that have sent it their last message for the queue
 * @param cursors on the source, by priority: the offset up to which the ready index has been copied
 */
public record MoveProgress(Stage stage, int flushedMask, Map<Integer, Long> cursors) {
    static final MoveProgress NONE = new MoveProgress(Stage.BEGUN, 0, Map.of());

    /** Stored by their ordinals, so new stages are added at the end. */
    public enum Stage {
        BEGUN,
        /** The source serves the queue no more. */
        FENCED,
        /** The source has sent all but the deliveries that are not acked. */
        HANDED_OVER,
        /** The source has nothing left. */
        SETTLED,
        /** The target has the queue, and appends what has arrived for it meanwhile. */
        DRAINING,
        /** The target serves the queue as any other. */
        SERVING
    }

    @SuppressWarnings("EnumOrdinal") // See the stages.
    static MoveProgress read(Decoder in) {
        return new MoveProgress(
                Stage.values()[in.smallNumber()],
                (int) in.number(),
                in.list(cursor -> Map.entry(cursor.smallNumber(), cursor.number())).stream()
                        .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    @SuppressWarnings("EnumOrdinal") // See the stages.
    void writeTo(Encoder out) {
        out.number(stage.ordinal()).number(Integer.toUnsignedLong(flushedMask));
        out.list(
                new TreeMap<>(cursors).entrySet(),
                (cursor, list) -> list.number(cursor.getKey()).number(cursor.getValue()));
    }

    public long cursor(int priority) {
        return cursors.getOrDefault(priority, 0L);
    }

    public MoveProgress at(Stage next) {
        return new MoveProgress(next, flushedMask, cursors);
    }

    public MoveProgress flushedBy(int shard) {
        return new MoveProgress(stage, flushedMask | 1 << shard, cursors);
    }

    public MoveProgress copiedUpTo(int priority, long offset) {
        Map<Integer, Long> advanced = new HashMap<>(cursors);
        advanced.put(priority, offset);
        return new MoveProgress(stage, flushedMask, Map.copyOf(advanced));
    }
}

package dev.waypost.engine.api.admin;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * How far a bulk job has come.
 *
 * @param found the messages in the job's set, plus those that were skipped while counting
 * @param position how many messages of the set have been handled
 * @param skipped counts by reason
 * @param groups counts that describe the set, under names that the action chooses
 */
public record BulkJobProgress(
        long found, long position, long done, Map<String, Long> skipped, Map<String, Long> groups) {
    public static final BulkJobProgress NONE = new BulkJobProgress(0, 0, 0, Map.of(), Map.of());

    public BulkJobProgress {
        skipped = Collections.unmodifiableMap(new TreeMap<>(skipped));
        groups = Collections.unmodifiableMap(new TreeMap<>(groups));
    }

    public long skippedTotal() {
        return skipped.values().stream().mapToLong(Long::longValue).sum();
    }

    static BulkJobProgress read(Decoder in) {
        return new BulkJobProgress(in.number(), in.number(), in.number(), readCounts(in), readCounts(in));
    }

    void writeTo(Encoder out) {
        out.number(found).number(position).number(done);
        for (Map<String, Long> counts : List.of(skipped, groups)) {
            out.list(
                    counts.entrySet(),
                    (count, list) -> list.text(count.getKey()).number(count.getValue()));
        }
    }

    private static Map<String, Long> readCounts(Decoder in) {
        return in.list(list -> Map.entry(list.text(), list.number())).stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}

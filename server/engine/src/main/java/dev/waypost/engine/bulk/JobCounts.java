package dev.waypost.engine.bulk;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * How far a job has come.
 *
 * @param found the messages in its set, and those that were skipped instead of being put there
 * @param position how many messages of its set it has dealt with
 * @param skipped by reason
 * @param groups what the set consists of, in the action's own terms
 */
public record JobCounts(long found, long position, long done, Map<String, Long> skipped, Map<String, Long> groups) {
    public static final JobCounts NONE = new JobCounts(0, 0, 0, Map.of(), Map.of());

    public JobCounts {
        skipped = Collections.unmodifiableMap(new TreeMap<>(skipped));
        groups = Collections.unmodifiableMap(new TreeMap<>(groups));
    }

    public long skippedInAll() {
        return skipped.values().stream().mapToLong(Long::longValue).sum();
    }

    static JobCounts read(Decoder in) {
        return new JobCounts(in.number(), in.number(), in.number(), readCounts(in), readCounts(in));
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

package dev.waypost.bench.cluster;

import dev.waypost.bench.cluster.Recorder.Entry;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/** The violations that the {@link Checker} found, and the counts of the traffic that it checked. */
final class Verdict {
    long sent;
    long resent;
    long sentToMinority;
    long delivered;

    private final Map<Promise, List<Entry>> breaches = new EnumMap<>(Promise.class);

    void expect(Promise promise, boolean isKept, Entry evidence) {
        if (!isKept) {
            breaches.computeIfAbsent(promise, unused -> new ArrayList<>()).add(evidence);
        }
    }

    Set<Promise> broken() {
        return breaches.keySet();
    }

    @Override
    public String toString() {
        StringJoiner lines = new StringJoiner(System.lineSeparator());
        lines.add("%,d messages, %,d of them offered to a minority; %,d repeats sent; %,d deliveries"
                .formatted(sent, sentToMinority, resent, delivered));
        for (Promise promise : Promise.values()) {
            List<Entry> evidence = breaches.getOrDefault(promise, List.of());
            lines.add("%s: %,d%s"
                    .formatted(
                            promise.breach, evidence.size(), evidence.isEmpty() ? "" : ", first " + evidence.get(0)));
        }
        return lines.toString();
    }
}

package dev.waypost.bench.cluster;

import dev.waypost.bench.cluster.HistoryRecorder.Entry;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/** The violations that the {@link HistoryChecker} found, and the counts of the traffic that it checked. */
final class CheckReport {
    long sent;
    long resent;
    long sentToMinority;
    long delivered;

    private final Map<Guarantee, List<Entry>> breaches = new EnumMap<>(Guarantee.class);

    void expect(Guarantee guarantee, boolean isKept, Entry evidence) {
        if (!isKept) {
            breaches.computeIfAbsent(guarantee, unused -> new ArrayList<>()).add(evidence);
        }
    }

    Set<Guarantee> broken() {
        return breaches.keySet();
    }

    @Override
    public String toString() {
        StringJoiner lines = new StringJoiner(System.lineSeparator());
        lines.add("%,d messages, %,d of them offered to a minority; %,d repeats sent; %,d deliveries"
                .formatted(sent, sentToMinority, resent, delivered));
        for (Guarantee guarantee : Guarantee.values()) {
            List<Entry> evidence = breaches.getOrDefault(guarantee, List.of());
            lines.add("%s: %,d%s"
                    .formatted(
                            guarantee.breach, evidence.size(), evidence.isEmpty() ? "" : ", first " + evidence.get(0)));
        }
        return lines.toString();
    }
}

package dev.waypost.bench.faults;

import dev.waypost.bench.cluster.Guarantee;
import dev.waypost.bench.faults.HistoryRecorder.Entry;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/** The violations that the {@link HistoryChecker} found, and the counts of the traffic that it checked. */
final class CheckReport {
    final List<Fault> faults = new ArrayList<>();
    long sent;
    long resent;
    long sentToMinority;
    long delivered;

    private final Map<Guarantee, List<Breach>> breaches = new EnumMap<>(Guarantee.class);

    private record Breach(Entry evidence, int faultsSoFar) {}

    void expect(Guarantee guarantee, boolean isKept, Entry evidence) {
        if (!isKept) {
            breaches.computeIfAbsent(guarantee, unused -> new ArrayList<>()).add(new Breach(evidence, faults.size()));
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
        breaches.forEach((guarantee, all) -> {
            Breach first = all.get(0);
            lines.add("%s (%s): %,d times".formatted(guarantee, guarantee.breach, all.size()));
            lines.add("    first " + first.evidence());
            lines.add("    after the faults " + faults.subList(0, first.faultsSoFar()));
        });
        lines.add("%d of %d guarantees were broken".formatted(breaches.size(), Guarantee.values().length));
        return lines.toString();
    }
}

package dev.waypost.bench.faults;

import dev.waypost.bench.cluster.Guarantee;
import dev.waypost.bench.cluster.Violations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Records the events of all threads in one order. */
final class HistoryRecorder implements Violations {
    private final List<Entry> history = new ArrayList<>();
    private final Set<Long> unacked = new HashSet<>();
    private final Set<Guarantee> brokenInThisFault = EnumSet.noneOf(Guarantee.class);
    private long nextNumber;
    private long highestConfirmed = -1;

    record Entry(long atMillis, HistoryEvent event) {
        @Override
        public String toString() {
            return Instant.ofEpochMilli(atMillis) + " " + event;
        }
    }

    synchronized void add(HistoryEvent event) {
        history.add(new Entry(System.currentTimeMillis(), event));
        if (event instanceof HistoryEvent.Sent sent && sent.copy() == 0) {
            unacked.add(sent.message().number());
        } else if (event instanceof HistoryEvent.Acked acked) {
            unacked.remove(acked.number());
        } else if (event instanceof HistoryEvent.Confirmed confirmed) {
            highestConfirmed = Math.max(highestConfirmed, confirmed.number());
        } else if (event instanceof HistoryEvent.FaultBegun) {
            brokenInThisFault.clear();
        }
    }

    /** Also prints the violation, unless the current fault has broken this guarantee before. */
    @Override
    public synchronized void add(Guarantee guarantee, String evidence) {
        add(new HistoryEvent.Broken(guarantee, evidence));
        if (brokenInThisFault.add(guarantee)) {
            System.out.printf("     BROKEN %s: %s%n", guarantee, evidence);
        }
    }

    /** An id for a message or a connection, higher than all before it. */
    synchronized long newNumber() {
        return nextNumber++;
    }

    synchronized boolean hasConfirmAbove(long number) {
        return highestConfirmed > number;
    }

    synchronized int unacked() {
        return unacked.size();
    }

    synchronized List<Entry> history() {
        return List.copyOf(history);
    }

    void writeTo(Path file) throws IOException {
        Files.write(file, history().stream().map(Entry::toString).toList());
    }
}

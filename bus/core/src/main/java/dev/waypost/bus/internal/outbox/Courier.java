package dev.waypost.bus.internal.outbox;

import static java.util.Objects.requireNonNull;

import dev.waypost.bus.internal.outbox.OutboxTable.Release;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.BrokerStatus;
import dev.waypost.bus.internal.transport.Outcome;
import dev.waypost.bus.internal.transport.Transport;
import dev.waypost.bus.internal.zone.Placements;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/**
 * Sends leased outbox rows to the broker, and deletes them once they are confirmed. One thread owns it.
 *
 * <p>It sends in waves, to keep each key's order. A wave holds every row whose predecessor is finished, so at most one
 * row of each key, and is confirmed before the next wave goes. So if a crash or a lost confirm has a row sent twice,
 * the repeat overtakes no earlier row, and the inbox drops it. Rows that cannot be sent are released for the relay.
 */
final class Courier {
    private static final Release SHORT_PAUSE = new Release(StuckTopics.FIRST_PAUSE, null);

    private final OutboxTable table;
    private final Placements placements;
    private final Transport transport;
    private final Lease lease;
    private final SendListener listener;

    /** Finished, but not yet deleted. */
    private final Set<Long> finished = new HashSet<>();

    private final List<Long> sent = new ArrayList<>();
    private boolean sentInALine;
    private final StuckTopics stuck = new StuckTopics();

    Courier(OutboxTable table, Placements placements, Transport transport, Lease lease, SendListener listener) {
        this.table = table;
        this.placements = placements;
        this.transport = transport;
        this.lease = lease;
        this.listener = listener;
    }

    /** Returns whether all of the rows are finished. */
    boolean deliver(List<Row> rows, Deadline sendBy) throws SQLException {
        var lined = rows.stream().filter(row -> row.keyHash() != null).toList();
        sentInALine |= !lined.isEmpty();
        var delayed = rows.stream().filter(Row::isDelayed).toList();
        Map<Long, Optional<Long>> predecessors = lined.isEmpty() ? Map.of() : table.predecessors(lined, lease);
        Set<Long> cancelled = delayed.isEmpty() ? Set.of() : table.cancelled(delayed);
        var releases = new HashMap<Release, List<Row>>();
        BiConsumer<Release, Row> release = (how, row) ->
                releases.computeIfAbsent(how, absent -> new ArrayList<>()).add(row);

        var left = rows;
        while (!left.isEmpty() && !sendBy.hasPassed()) {
            var broker = transport.connect();
            var ready = left.stream().collect(Collectors.partitioningBy(row -> isNext(row, predecessors)));
            var wave = requireNonNull(ready.get(true));

            if (wave.isEmpty() || !broker.connected()) {
                break;
            }
            left = requireNonNull(ready.get(false));
            send(withoutLocalCases(wave, cancelled, broker, release), sendBy, release);
        }

        var waitingCancellations = new ArrayList<Long>();
        for (var row : left) {
            release.accept(row.cancels() ? SHORT_PAUSE : Release.NOW, row);
            if (row.cancels()) {
                waitingCancellations.add(requireNonNull(row.keyHash()));
            }
        }
        if (!releases.isEmpty()) {
            table.release(releases, lease);
        }
        if (!waitingCancellations.isEmpty()) {
            table.wakeLines(waitingCancellations);
        }
        return releases.isEmpty();
    }

    private boolean isNext(Row row, Map<Long, Optional<Long>> predecessors) {
        var before = row.keyHash() == null ? Optional.<Long>empty() : predecessors.get(row.id());
        return before != null && (before.isEmpty() || finished.contains(before.get()));
    }

    /** Finishes cancelled rows without sending them. If the broker cannot delay, delayed rows wait in the outbox. */
    private List<Row> withoutLocalCases(
            List<Row> wave, Set<Long> cancelled, BrokerStatus broker, BiConsumer<Release, Row> release) {
        var rest = new ArrayList<Row>();
        for (var row : wave) {
            var hold = broker.waypost() ? Duration.ZERO : row.envelope().delayLeft();
            if (cancelled.contains(row.id()) || (row.cancels() && !broker.waypost())) {
                finished.add(row.id());
            } else if (hold.isZero()) {
                rest.add(row);
            } else {
                release.accept(new Release(hold, null), row);
            }
        }
        return rest;
    }

    private void send(List<Row> wave, Deadline sendBy, BiConsumer<Release, Row> release) throws SQLException {
        var placed = placements.place(wave.stream().map(Row::envelope).toList());
        if (sendBy.hasPassed()) {
            // Connecting or the database took longer than the lease.
            wave.forEach(row -> release.accept(Release.NOW, row));
            return;
        }
        long start = System.nanoTime();
        var ready = placed.stream()
                .filter(it -> it.problem() == null)
                .map(Placements.Placed::envelope)
                .toList();
        var outcomes = transport.send(ready, lease.answerBy()).iterator();
        var took = Duration.ofNanos(System.nanoTime() - start);
        for (int i = 0; i < wave.size(); i++) {
            var row = wave.get(i);
            String problem = placed.get(i).problem();
            var outcome = problem == null ? outcomes.next() : Outcome.refused(problem);
            if (outcome.isSent()) {
                succeeded(row);
            } else {
                release.accept(failed(row, outcome), row);
            }
            if (!row.cancels()) {
                listener.tried(row.envelope(), outcome, took);
            }
        }
    }

    private void succeeded(Row row) {
        if (finished.add(row.id()) && !row.cancels()) {
            sent.add(row.id());
        }
        stuck.succeeded(row);
    }

    private Release failed(Row row, Outcome outcome) {
        return outcome.kind() == Outcome.Kind.UNKNOWN
                ? SHORT_PAUSE
                : new Release(stuck.failed(row, outcome.reason()), outcome.reason());
    }

    boolean hasFinishedRows() {
        return !finished.isEmpty();
    }

    /** Whether another sender's rows may be waiting for the next {@link #flush}. */
    boolean mayHoldUpOthers() {
        return sentInALine;
    }

    /** Deletes what is finished, in one transaction. Until then, other senders take those rows for unfinished. */
    void flush() throws SQLException {
        if (!finished.isEmpty()) {
            table.finish(finished, sent);
            finished.clear();
            sent.clear();
            sentInALine = false;
        }
        for (String topic : stuck.takeRecovered()) {
            table.wakeTopic(topic);
        }
    }
}

package dev.waypost.bus.internal.store.outbox;

import static java.util.Objects.requireNonNull;

import dev.waypost.bus.internal.store.outbox.OutboxTable.Release;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.BrokerStatus;
import dev.waypost.bus.internal.transport.SendOutcome;
import dev.waypost.bus.internal.transport.Transport;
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
final class OutboxSender {
    private static final Release SHORT_PAUSE = new Release(TopicBackOff.FIRST_PAUSE, null);

    private final OutboxTable table;
    private final KeyedTopicResolver keyedTopics;
    private final Transport transport;
    private final Lease lease;
    private final SendListener listener;

    /** Finished, but not yet deleted. */
    private final Set<Long> finished = new HashSet<>();

    private final List<Long> sent = new ArrayList<>();
    private boolean sentSequencedRows;
    private final TopicBackOff stuck = new TopicBackOff();

    OutboxSender(
            OutboxTable table,
            KeyedTopicResolver keyedTopics,
            Transport transport,
            Lease lease,
            SendListener listener) {
        this.table = table;
        this.keyedTopics = keyedTopics;
        this.transport = transport;
        this.lease = lease;
        this.listener = listener;
    }

    /** Returns whether all of the rows are finished. */
    boolean deliver(List<OutboxRow> rows, Deadline sendBy) throws SQLException {
        var sequenced = rows.stream().filter(row -> row.keyHash() != null).toList();
        sentSequencedRows |= !sequenced.isEmpty();
        var delayed = rows.stream().filter(OutboxRow::isDelayed).toList();
        Map<Long, Optional<Long>> predecessors = sequenced.isEmpty() ? Map.of() : table.predecessors(sequenced, lease);
        Set<Long> cancelled = delayed.isEmpty() ? Set.of() : table.cancelled(delayed);
        var releases = new HashMap<Release, List<OutboxRow>>();
        BiConsumer<Release, OutboxRow> release = (how, row) ->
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
            send(withoutCancelledAndDelayed(wave, cancelled, broker, release), sendBy, release);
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
            table.wakeSequences(waitingCancellations);
        }
        return releases.isEmpty();
    }

    private boolean isNext(OutboxRow row, Map<Long, Optional<Long>> predecessors) {
        var before = row.keyHash() == null ? Optional.<Long>empty() : predecessors.get(row.id());
        return before != null && (before.isEmpty() || finished.contains(before.get()));
    }

    /** Finishes cancelled rows without sending them. If the broker cannot delay, delayed rows wait in the outbox. */
    private List<OutboxRow> withoutCancelledAndDelayed(
            List<OutboxRow> wave, Set<Long> cancelled, BrokerStatus broker, BiConsumer<Release, OutboxRow> release) {
        var rest = new ArrayList<OutboxRow>();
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

    private void send(List<OutboxRow> wave, Deadline sendBy, BiConsumer<Release, OutboxRow> release)
            throws SQLException {
        var placed = keyedTopics.resolve(wave.stream().map(OutboxRow::envelope).toList());
        if (sendBy.hasPassed()) {
            // Connecting or the database took longer than the lease.
            wave.forEach(row -> release.accept(Release.NOW, row));
            return;
        }
        long start = System.nanoTime();
        var ready = placed.stream()
                .filter(it -> it.problem() == null)
                .map(KeyedTopicResolver.Resolved::envelope)
                .toList();
        var outcomes = transport.send(ready, lease.answerBy()).iterator();
        var took = Duration.ofNanos(System.nanoTime() - start);
        for (int i = 0; i < wave.size(); i++) {
            var row = wave.get(i);
            String problem = placed.get(i).problem();
            var outcome = problem == null ? outcomes.next() : SendOutcome.refused(problem);
            if (outcome.isSent()) {
                succeeded(row);
            } else {
                release.accept(failed(row, outcome), row);
            }
            if (!row.cancels()) {
                listener.sendAttempted(row.envelope(), outcome, took);
            }
        }
    }

    private void succeeded(OutboxRow row) {
        if (finished.add(row.id()) && !row.cancels()) {
            sent.add(row.id());
        }
        stuck.succeeded(row);
    }

    private Release failed(OutboxRow row, SendOutcome outcome) {
        return outcome.kind() == SendOutcome.Kind.UNKNOWN
                ? SHORT_PAUSE
                : new Release(stuck.failed(row, outcome.reason()), outcome.reason());
    }

    boolean hasFinishedRows() {
        return !finished.isEmpty();
    }

    /** Whether another sender's rows may be waiting for the next {@link #flush}. */
    boolean mayBlockOtherSenders() {
        return sentSequencedRows;
    }

    /** Deletes what is finished, in one transaction. Until then, other senders take those rows for unfinished. */
    void flush() throws SQLException {
        if (!finished.isEmpty()) {
            table.finish(finished, sent);
            finished.clear();
            sent.clear();
            sentSequencedRows = false;
        }
        for (String topic : stuck.takeRecovered()) {
            table.wakeTopic(topic);
        }
    }
}

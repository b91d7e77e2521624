package dev.waypost.bench.faults;

import static java.util.Objects.requireNonNull;

import dev.waypost.bench.cluster.Guarantee;
import dev.waypost.bench.faults.HistoryRecorder.Entry;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks a recorded history against each {@link Guarantee}. It knows only what clients did and saw. */
final class HistoryChecker {
    private final CheckReport report = new CheckReport();
    private final Map<Long, MessageState> messages = new LinkedHashMap<>();
    private final Map<String, MessageState> lastByKey = new HashMap<>();
    private final RegressionDetector regressions = new RegressionDetector();
    private final Set<Long> sentSinceCut = new HashSet<>();
    private Set<String> minority = Set.of();

    /** What has happened to one message so far. */
    private static final class MessageState {
        final PlannedMessage message;
        final long sentAtMillis;
        final @Nullable MessageState previousOfKey;
        final Set<Integer> copiesDelivered = new HashSet<>();
        int lastCopy;
        boolean isAcked;

        @Nullable
        Entry confirm;

        MessageState(PlannedMessage message, long sentAtMillis, @Nullable MessageState previousOfKey) {
            this.message = message;
            this.sentAtMillis = sentAtMillis;
            this.previousOfKey = previousOfKey;
        }
    }

    private HistoryChecker() {}

    /** Only a history that {@code isDrained} can show that a message is lost. */
    static CheckReport check(List<Entry> history, boolean isDrained) {
        HistoryChecker checker = new HistoryChecker();
        history.forEach(checker::read);
        for (MessageState state : checker.messages.values()) {
            if (isDrained && state.confirm != null) {
                checker.report.expect(Guarantee.NONE_LOST, state.isAcked, state.confirm);
            }
        }
        return checker.report;
    }

    private void read(Entry entry) {
        HistoryEvent event = entry.event();
        if (event instanceof HistoryEvent.Sent sent) {
            sent(sent, entry);
        } else if (event instanceof HistoryEvent.Confirmed confirmed) {
            stateOf(confirmed.number()).confirm = entry;
            expectSilenceOfMinority(confirmed.number(), confirmed.node(), entry);
        } else if (event instanceof HistoryEvent.Subscribing subscribing) {
            regressions.subscribing(subscribing.connection());
        } else if (event instanceof HistoryEvent.Delivered delivered) {
            delivered(delivered, entry);
        } else if (event instanceof HistoryEvent.Acked acked && messages.containsKey(acked.number())) {
            stateOf(acked.number()).isAcked = true;
        } else if (event instanceof HistoryEvent.CutOff cut) {
            minority = cut.nodes();
            sentSinceCut.clear();
        } else if (event instanceof HistoryEvent.Healing) {
            minority = Set.of();
        } else if (event instanceof HistoryEvent.FaultBegun begun) {
            report.faults.add(begun.fault());
        } else if (event instanceof HistoryEvent.Broken broken) {
            report.expect(broken.guarantee(), false, entry);
        }
    }

    private void sent(HistoryEvent.Sent sent, Entry entry) {
        PlannedMessage message = sent.message();
        if (sent.copy() > 0) {
            stateOf(message.number()).lastCopy = sent.copy();
            report.resent++;
            return;
        }
        MessageState state = new MessageState(message, entry.atMillis(), lastByKey.get(message.key()));
        messages.put(message.number(), state);
        if (message.key() != null) {
            lastByKey.put(message.key(), state);
        }
        sentSinceCut.add(message.number());
        report.sent++;
        report.sentToMinority += minority.contains(sent.node()) ? 1 : 0;
    }

    private void delivered(HistoryEvent.Delivered delivery, Entry entry) {
        report.delivered++;
        MessageState state = messages.get(delivery.number());
        report.expect(
                Guarantee.NONE_INVENTED,
                state != null && delivery.copy() <= state.lastCopy && delivery.isIntact(),
                entry);
        if (state == null) {
            return;
        }
        state.copiesDelivered.add(delivery.copy());
        report.expect(Guarantee.NONE_REPEATED, state.copiesDelivered.size() == 1, entry);
        report.expect(Guarantee.KEY_ORDER, state.previousOfKey == null || state.previousOfKey.isAcked, entry);
        report.expect(Guarantee.NO_GOING_BACK, regressions.add(state.message, delivery), entry);
        report.expect(Guarantee.NO_DELAY_EARLY, entry.atMillis() >= state.message.dueAtMillis(), entry);
        // No client sees when a lost connection is counted, but each failure has its wait.
        long retryAtMillis = Math.max(state.sentAtMillis, state.message.dueAtMillis())
                + (long) delivery.failures() * FaultTraffic.RETRY_MILLIS;
        report.expect(Guarantee.NO_RETRY_EARLY, delivery.failures() == 0 || entry.atMillis() >= retryAtMillis, entry);
        expectSilenceOfMinority(delivery.number(), delivery.node(), entry);
    }

    /** A confirm or delivery of an older message may have been in flight when the partition began. */
    private void expectSilenceOfMinority(long number, String node, Entry entry) {
        report.expect(Guarantee.MINORITY_SILENT, !(minority.contains(node) && sentSinceCut.contains(number)), entry);
    }

    private MessageState stateOf(long number) {
        return requireNonNull(messages.get(number));
    }
}

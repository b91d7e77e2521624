package dev.waypost.bench.cluster;

import static java.util.Objects.requireNonNull;

import dev.waypost.bench.cluster.Recorder.Entry;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks a recorded history against each {@link Promise}. It knows only what clients did and saw. */
final class Checker {
    private final Verdict verdict = new Verdict();
    private final Map<Long, Life> lives = new LinkedHashMap<>();
    private final Map<String, Life> lastByKey = new HashMap<>();
    private final Sightings sightings = new Sightings();
    private final Set<Long> sentSinceCut = new HashSet<>();
    private Set<String> minority = Set.of();

    /** What has happened to one message so far. */
    private static final class Life {
        final Parcel parcel;
        final long sentAtMillis;
        final @Nullable Life previousOfKey;
        final Set<Integer> copiesDelivered = new HashSet<>();
        int lastCopy;
        boolean isAcked;

        @Nullable
        Entry confirm;

        Life(Parcel parcel, long sentAtMillis, @Nullable Life previousOfKey) {
            this.parcel = parcel;
            this.sentAtMillis = sentAtMillis;
            this.previousOfKey = previousOfKey;
        }
    }

    private Checker() {}

    /** Only a history that {@code isDrained} can show that a message is lost. */
    static Verdict check(List<Entry> history, boolean isDrained) {
        Checker checker = new Checker();
        history.forEach(checker::read);
        for (Life life : checker.lives.values()) {
            if (isDrained && life.confirm != null) {
                checker.verdict.expect(Promise.NONE_LOST, life.isAcked, life.confirm);
            }
        }
        return checker.verdict;
    }

    private void read(Entry entry) {
        Event event = entry.event();
        if (event instanceof Event.Sent sent) {
            sent(sent, entry);
        } else if (event instanceof Event.Confirmed confirmed) {
            lifeOf(confirmed.number()).confirm = entry;
            expectSilenceOfMinority(confirmed.number(), confirmed.node(), entry);
        } else if (event instanceof Event.Subscribing subscribing) {
            sightings.subscribing(subscribing.connection());
        } else if (event instanceof Event.Delivered delivered) {
            delivered(delivered, entry);
        } else if (event instanceof Event.Acked acked && lives.containsKey(acked.number())) {
            lifeOf(acked.number()).isAcked = true;
        } else if (event instanceof Event.CutOff cut) {
            minority = cut.nodes();
            sentSinceCut.clear();
        } else if (event instanceof Event.Healing) {
            minority = Set.of();
        }
    }

    private void sent(Event.Sent sent, Entry entry) {
        Parcel parcel = sent.parcel();
        if (sent.copy() > 0) {
            lifeOf(parcel.number()).lastCopy = sent.copy();
            verdict.resent++;
            return;
        }
        Life life = new Life(parcel, entry.atMillis(), lastByKey.get(parcel.key()));
        lives.put(parcel.number(), life);
        if (parcel.key() != null) {
            lastByKey.put(parcel.key(), life);
        }
        sentSinceCut.add(parcel.number());
        verdict.sent++;
        verdict.sentToMinority += minority.contains(sent.node()) ? 1 : 0;
    }

    private void delivered(Event.Delivered delivery, Entry entry) {
        verdict.delivered++;
        Life life = lives.get(delivery.number());
        verdict.expect(
                Promise.NONE_INVENTED, life != null && delivery.copy() <= life.lastCopy && delivery.isIntact(), entry);
        if (life == null) {
            return;
        }
        life.copiesDelivered.add(delivery.copy());
        verdict.expect(Promise.NONE_REPEATED, life.copiesDelivered.size() == 1, entry);
        verdict.expect(Promise.KEY_ORDER, life.previousOfKey == null || life.previousOfKey.isAcked, entry);
        verdict.expect(Promise.NO_GOING_BACK, sightings.add(life.parcel, delivery), entry);
        verdict.expect(Promise.NO_DELAY_EARLY, entry.atMillis() >= life.parcel.dueAtMillis(), entry);
        // No client sees when a lost connection is counted, but each failure has its wait.
        long retryAtMillis = Math.max(life.sentAtMillis, life.parcel.dueAtMillis())
                + (long) delivery.failures() * Traffic.RETRY_MILLIS;
        verdict.expect(Promise.NO_RETRY_EARLY, delivery.failures() == 0 || entry.atMillis() >= retryAtMillis, entry);
        expectSilenceOfMinority(delivery.number(), delivery.node(), entry);
    }

    /** A confirm or delivery of an older message may have been in flight when the partition began. */
    private void expectSilenceOfMinority(long number, String node, Entry entry) {
        verdict.expect(Promise.MINORITY_SILENT, !(minority.contains(node) && sentSinceCut.contains(number)), entry);
    }

    private Life lifeOf(long number) {
        return requireNonNull(lives.get(number));
    }
}

package dev.waypost.bench.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.bench.cluster.Guarantee;
import dev.waypost.bench.faults.HistoryRecorder.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Each guarantee has a history that must fail, beside the nearest history that must pass. */
class HistoryCheckerTest {
    private static final PlannedMessage FIRST = new PlannedMessage(1, "q", "k", 0, 0);
    private static final PlannedMessage SECOND = new PlannedMessage(2, "q", "k", 0, 0);
    private static final PlannedMessage OTHER_KEY = new PlannedMessage(3, "q", "other", 0, 0);
    private static final PlannedMessage DUE_AT_500 = new PlannedMessage(4, "q", null, 500, 0);

    private final List<Entry> history = new ArrayList<>();
    private long nowMillis;

    HistoryCheckerTest() {
        add(new HistoryEvent.Subscribing(1), new HistoryEvent.Subscribing(2));
    }

    @Test
    void aConfirmedMessageThatNeverComesIsLostOnceTheQueuesAreDrained() {
        add(sent(FIRST), sent(OTHER_KEY));
        assertThat(broken()).isEmpty();

        add(confirmed(FIRST, "a"));
        assertThat(broken()).containsExactly(Guarantee.NONE_LOST);
        assertThat(HistoryChecker.check(history, false).broken()).isEmpty();
    }

    @Test
    void aMessageThatFailsAndNeverComesAgainIsLost() {
        add(sent(FIRST), confirmed(FIRST, "a"), delivered(FIRST, 1));
        assertThat(broken()).containsExactly(Guarantee.NONE_LOST);

        add(acked(FIRST));
        assertThat(broken()).isEmpty();
    }

    @Test
    void aMessageThatNobodySentIsInvented() {
        add(delivered(FIRST, 1), acked(FIRST));
        assertThat(broken()).containsExactly(Guarantee.NONE_INVENTED);
    }

    @Test
    void aCopyThatNobodySentIsInvented() {
        add(sent(FIRST), new HistoryEvent.Delivered(1, 1, 0, true, 1, "a"));
        assertThat(broken()).containsExactly(Guarantee.NONE_INVENTED);
    }

    @Test
    void anAlteredMessageIsInvented() {
        add(sent(FIRST), new HistoryEvent.Delivered(1, 0, 0, false, 1, "a"));
        assertThat(broken()).containsExactly(Guarantee.NONE_INVENTED);
    }

    @Test
    void oneCopyMayComeTwiceButTwoCopiesMayNot() {
        var secondCopy = new HistoryEvent.Delivered(1, 1, 0, true, 1, "a");
        add(sent(FIRST), new HistoryEvent.Sent(FIRST, 1, "b"), secondCopy, acked(FIRST), secondCopy);
        assertThat(broken()).isEmpty();

        add(delivered(FIRST, 1));
        assertThat(broken()).containsExactly(Guarantee.NONE_REPEATED);
    }

    @Test
    void aMessageMayOvertakeOnlyThoseOfOtherKeys() {
        add(sent(FIRST), sent(SECOND), sent(OTHER_KEY), delivered(OTHER_KEY, 1));
        assertThat(broken()).isEmpty();

        add(delivered(SECOND, 1));
        assertThat(broken()).containsExactly(Guarantee.KEY_ORDER);
    }

    @Test
    void twoOfAKeyMayNotBeOutTogether() {
        add(sent(FIRST), sent(SECOND), delivered(FIRST, 1), delivered(SECOND, 2), acked(FIRST));
        assertThat(broken()).containsExactly(Guarantee.KEY_ORDER);
    }

    @Test
    void anEarlierMessageMayStraggleInOnAnOldConnectionButNotOnANewOne() {
        add(sent(FIRST), sent(SECOND), delivered(FIRST, 1), acked(FIRST), delivered(SECOND, 1), delivered(FIRST, 2));
        assertThat(broken()).isEmpty();

        add(new HistoryEvent.Subscribing(3), delivered(FIRST, 3));
        assertThat(broken()).containsExactly(Guarantee.NO_GOING_BACK);
    }

    @Test
    void aConnectionMayNotGoBackToAnEarlierMessage() {
        add(sent(FIRST), sent(SECOND), delivered(FIRST, 1), acked(FIRST), delivered(SECOND, 1), delivered(FIRST, 1));
        assertThat(broken()).containsExactly(Guarantee.NO_GOING_BACK);
    }

    @Test
    void aFailureThatWasShownMayNotBeForgotten() {
        add(sent(DUE_AT_500));
        nowMillis = 9000;
        add(retried(DUE_AT_500, 2, 1), new HistoryEvent.Subscribing(3), retried(DUE_AT_500, 2, 3));
        assertThat(broken()).isEmpty();

        add(retried(DUE_AT_500, 1, 3));
        assertThat(broken()).containsExactly(Guarantee.NO_GOING_BACK);
    }

    @Test
    void aDelayMayEndOnTime() {
        add(sent(DUE_AT_500));
        nowMillis = 500;
        add(delivered(DUE_AT_500, 1));
        nowMillis += FaultTraffic.RETRY_MILLIS;
        add(retried(DUE_AT_500, 1, 1));
        assertThat(broken()).isEmpty();
    }

    @Test
    void aDelayMayNotEndAMillisecondEarly() {
        add(sent(DUE_AT_500));
        nowMillis = 499;
        add(delivered(DUE_AT_500, 1));
        assertThat(broken()).containsExactly(Guarantee.NO_DELAY_EARLY);
    }

    @Test
    void aRetryMayNotComeAMillisecondEarly() {
        add(sent(FIRST));
        nowMillis = 2 * FaultTraffic.RETRY_MILLIS - 1;
        add(retried(FIRST, 2, 1));
        assertThat(broken()).containsExactly(Guarantee.NO_RETRY_EARLY);
    }

    @Test
    void aMinorityMayPassOnAnOldConfirmButMakeNoNewOne() {
        add(sent(FIRST), new HistoryEvent.CutOff(Set.of("a")), sent(SECOND), sent(OTHER_KEY));
        add(confirmed(FIRST, "a"), confirmed(OTHER_KEY, "b"));
        assertThat(HistoryChecker.check(history, false).broken()).isEmpty();

        add(confirmed(SECOND, "a"));
        assertThat(HistoryChecker.check(history, false).broken()).containsExactly(Guarantee.MINORITY_SILENT);
    }

    @Test
    void aMinorityMayNotDeliverANewMessage() {
        add(new HistoryEvent.CutOff(Set.of("a")), sent(FIRST), delivered(FIRST, 1));
        assertThat(broken()).containsExactly(Guarantee.MINORITY_SILENT);
    }

    @Test
    void aHealedMinorityMayConfirmAndDeliver() {
        add(new HistoryEvent.CutOff(Set.of("a")), sent(FIRST), new HistoryEvent.Healing());
        add(confirmed(FIRST, "a"), delivered(FIRST, 1), acked(FIRST));
        assertThat(broken()).isEmpty();
    }

    private Set<Guarantee> broken() {
        return HistoryChecker.check(history, true).broken();
    }

    private void add(HistoryEvent... events) {
        List.of(events).forEach(event -> history.add(new Entry(nowMillis, event)));
    }

    private static HistoryEvent sent(PlannedMessage message) {
        return new HistoryEvent.Sent(message, 0, "a");
    }

    private static HistoryEvent confirmed(PlannedMessage message, String node) {
        return new HistoryEvent.Confirmed(message.number(), 0, node);
    }

    private static HistoryEvent delivered(PlannedMessage message, long connection) {
        return retried(message, 0, connection);
    }

    private static HistoryEvent retried(PlannedMessage message, int failures, long connection) {
        return new HistoryEvent.Delivered(message.number(), 0, failures, true, connection, "a");
    }

    private static HistoryEvent acked(PlannedMessage message) {
        return new HistoryEvent.Acked(message.number());
    }
}

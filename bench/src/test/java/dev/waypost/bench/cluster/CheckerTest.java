package dev.waypost.bench.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.bench.cluster.Recorder.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Each guarantee has a history that must fail, beside the nearest history that must pass. */
class CheckerTest {
    private static final Parcel FIRST = new Parcel(1, "q", "k", 0, 0);
    private static final Parcel SECOND = new Parcel(2, "q", "k", 0, 0);
    private static final Parcel OTHER_KEY = new Parcel(3, "q", "other", 0, 0);
    private static final Parcel DUE_AT_500 = new Parcel(4, "q", null, 500, 0);

    private final List<Entry> history = new ArrayList<>();
    private long nowMillis;

    CheckerTest() {
        add(new Event.Subscribing(1), new Event.Subscribing(2));
    }

    @Test
    void aConfirmedMessageThatNeverComesIsLostOnceTheQueuesAreDrained() {
        add(sent(FIRST), sent(OTHER_KEY));
        assertThat(broken()).isEmpty();

        add(confirmed(FIRST, "a"));
        assertThat(broken()).containsExactly(Promise.NONE_LOST);
        assertThat(Checker.check(history, false).broken()).isEmpty();
    }

    @Test
    void aMessageThatFailsAndNeverComesAgainIsLost() {
        add(sent(FIRST), confirmed(FIRST, "a"), delivered(FIRST, 1));
        assertThat(broken()).containsExactly(Promise.NONE_LOST);

        add(acked(FIRST));
        assertThat(broken()).isEmpty();
    }

    @Test
    void aMessageThatNobodySentIsInvented() {
        add(delivered(FIRST, 1), acked(FIRST));
        assertThat(broken()).containsExactly(Promise.NONE_INVENTED);
    }

    @Test
    void aCopyThatNobodySentIsInvented() {
        add(sent(FIRST), new Event.Delivered(1, 1, 0, true, 1, "a"));
        assertThat(broken()).containsExactly(Promise.NONE_INVENTED);
    }

    @Test
    void anAlteredMessageIsInvented() {
        add(sent(FIRST), new Event.Delivered(1, 0, 0, false, 1, "a"));
        assertThat(broken()).containsExactly(Promise.NONE_INVENTED);
    }

    @Test
    void oneCopyMayComeTwiceButTwoCopiesMayNot() {
        var secondCopy = new Event.Delivered(1, 1, 0, true, 1, "a");
        add(sent(FIRST), new Event.Sent(FIRST, 1, "b"), secondCopy, acked(FIRST), secondCopy);
        assertThat(broken()).isEmpty();

        add(delivered(FIRST, 1));
        assertThat(broken()).containsExactly(Promise.NONE_REPEATED);
    }

    @Test
    void aMessageMayOvertakeOnlyThoseOfOtherKeys() {
        add(sent(FIRST), sent(SECOND), sent(OTHER_KEY), delivered(OTHER_KEY, 1));
        assertThat(broken()).isEmpty();

        add(delivered(SECOND, 1));
        assertThat(broken()).containsExactly(Promise.KEY_ORDER);
    }

    @Test
    void twoOfAKeyMayNotBeOutTogether() {
        add(sent(FIRST), sent(SECOND), delivered(FIRST, 1), delivered(SECOND, 2), acked(FIRST));
        assertThat(broken()).containsExactly(Promise.KEY_ORDER);
    }

    @Test
    void anEarlierMessageMayStraggleInOnAnOldConnectionButNotOnANewOne() {
        add(sent(FIRST), sent(SECOND), delivered(FIRST, 1), acked(FIRST), delivered(SECOND, 1), delivered(FIRST, 2));
        assertThat(broken()).isEmpty();

        add(new Event.Subscribing(3), delivered(FIRST, 3));
        assertThat(broken()).containsExactly(Promise.NO_GOING_BACK);
    }

    @Test
    void aConnectionMayNotGoBackToAnEarlierMessage() {
        add(sent(FIRST), sent(SECOND), delivered(FIRST, 1), acked(FIRST), delivered(SECOND, 1), delivered(FIRST, 1));
        assertThat(broken()).containsExactly(Promise.NO_GOING_BACK);
    }

    @Test
    void aFailureThatWasShownMayNotBeForgotten() {
        add(sent(DUE_AT_500));
        nowMillis = 9000;
        add(retried(DUE_AT_500, 2, 1), new Event.Subscribing(3), retried(DUE_AT_500, 2, 3));
        assertThat(broken()).isEmpty();

        add(retried(DUE_AT_500, 1, 3));
        assertThat(broken()).containsExactly(Promise.NO_GOING_BACK);
    }

    @Test
    void aDelayMayEndOnTime() {
        add(sent(DUE_AT_500));
        nowMillis = 500;
        add(delivered(DUE_AT_500, 1));
        nowMillis += Traffic.RETRY_MILLIS;
        add(retried(DUE_AT_500, 1, 1));
        assertThat(broken()).isEmpty();
    }

    @Test
    void aDelayMayNotEndAMillisecondEarly() {
        add(sent(DUE_AT_500));
        nowMillis = 499;
        add(delivered(DUE_AT_500, 1));
        assertThat(broken()).containsExactly(Promise.NO_DELAY_EARLY);
    }

    @Test
    void aRetryMayNotComeAMillisecondEarly() {
        add(sent(FIRST));
        nowMillis = 2 * Traffic.RETRY_MILLIS - 1;
        add(retried(FIRST, 2, 1));
        assertThat(broken()).containsExactly(Promise.NO_RETRY_EARLY);
    }

    @Test
    void aMinorityMayPassOnAnOldConfirmButMakeNoNewOne() {
        add(sent(FIRST), new Event.CutOff(Set.of("a")), sent(SECOND), sent(OTHER_KEY));
        add(confirmed(FIRST, "a"), confirmed(OTHER_KEY, "b"));
        assertThat(Checker.check(history, false).broken()).isEmpty();

        add(confirmed(SECOND, "a"));
        assertThat(Checker.check(history, false).broken()).containsExactly(Promise.MINORITY_SILENT);
    }

    @Test
    void aMinorityMayNotDeliverANewMessage() {
        add(new Event.CutOff(Set.of("a")), sent(FIRST), delivered(FIRST, 1));
        assertThat(broken()).containsExactly(Promise.MINORITY_SILENT);
    }

    @Test
    void aHealedMinorityMayConfirmAndDeliver() {
        add(new Event.CutOff(Set.of("a")), sent(FIRST), new Event.Healing());
        add(confirmed(FIRST, "a"), delivered(FIRST, 1), acked(FIRST));
        assertThat(broken()).isEmpty();
    }

    private Set<Promise> broken() {
        return Checker.check(history, true).broken();
    }

    private void add(Event... events) {
        List.of(events).forEach(event -> history.add(new Entry(nowMillis, event)));
    }

    private static Event sent(Parcel parcel) {
        return new Event.Sent(parcel, 0, "a");
    }

    private static Event confirmed(Parcel parcel, String node) {
        return new Event.Confirmed(parcel.number(), 0, node);
    }

    private static Event delivered(Parcel parcel, long connection) {
        return retried(parcel, 0, connection);
    }

    private static Event retried(Parcel parcel, int failures, long connection) {
        return new Event.Delivered(parcel.number(), 0, failures, true, connection, "a");
    }

    private static Event acked(Parcel parcel) {
        return new Event.Acked(parcel.number());
    }
}

package dev.waypost.broker;

import static dev.waypost.broker.HistoryIndexSchedule.IDLE_BYTES;
import static dev.waypost.broker.HistoryIndexSchedule.INTERVAL_MILLIS;
import static dev.waypost.broker.HistoryIndexSchedule.MAX_LAG_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.store.checkpoint.Retention;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HistoryIndexScheduleTest {
    private static final Retention DAYS =
            new Retention(10 * MAX_LAG_BYTES, Duration.ofDays(3).toMillis());

    private long address;
    private long nowMillis;

    @Test
    void aBusyFollowerIndexesOnlyAtTheLimitOfItsLagAndOnceItIsIdle() {
        HistoryIndexSchedule schedule = new HistoryIndexSchedule(DAYS, true, () -> nowMillis);

        assertThat(dueIntervals(schedule, 10, MAX_LAG_BYTES / 4)).containsExactly(4, 8);
        assertThat(dueIntervals(schedule, 2, IDLE_BYTES - 1)).containsExactly(1, 2);
    }

    @Test
    void aFollowerIndexesWellBeforeASmallHistoryLosesItsFacts() {
        Retention small = new Retention(10 * IDLE_BYTES, DAYS.ageMillis());
        Retention brief = new Retention(DAYS.sizeBytes(), 60_000);

        assertThat(dueIntervals(new HistoryIndexSchedule(small, true, () -> nowMillis), 10, IDLE_BYTES))
                .containsExactly(5, 10);
        assertThat(dueIntervals(new HistoryIndexSchedule(brief, true, () -> nowMillis), 30, IDLE_BYTES))
                .containsExactly(15, 30);
    }

    @Test
    void aNewLeaderServesItsClientsFirstAndThenAlwaysIndexes() {
        HistoryIndexSchedule schedule = new HistoryIndexSchedule(DAYS, true, () -> nowMillis);

        schedule.promoted();

        assertThat(schedule.isDue(0)).isFalse();
        assertThat(dueIntervals(schedule, 3, IDLE_BYTES)).containsExactly(1, 2, 3);
    }

    private int[] dueIntervals(HistoryIndexSchedule schedule, int count, long bytesEach) {
        return IntStream.rangeClosed(1, count)
                .filter(interval -> {
                    address += bytesEach;
                    nowMillis += INTERVAL_MILLIS;
                    return schedule.isDue(address);
                })
                .toArray();
    }
}

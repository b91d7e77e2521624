package dev.waypost.engine.feature;

import static dev.waypost.engine.api.view.AlarmKind.DAMAGED_MESSAGE;
import static dev.waypost.engine.api.view.AlarmKind.DEAD_LETTER_LOOP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.waypost.engine.api.view.Alarm;
import dev.waypost.engine.runtime.EngineClock;
import org.junit.jupiter.api.Test;

class AlarmRegistryTest {
    private final AlarmRegistry alarms = new AlarmRegistry(new EngineClock(), 0);

    @Test
    void raisingAnAlarmAgainCountsAndKeepsTheLatestText() {
        alarms.raise(DAMAGED_MESSAGE, "/", "orders", "first");
        alarms.raise(DAMAGED_MESSAGE, "/", "orders", "second");

        assertThat(alarms.all()).extracting(Alarm::text, Alarm::count).containsExactly(tuple("second", 2L));
    }

    @Test
    void anAlarmEndsWhenItIsClearedOrItsQueueOrHostGoes() {
        alarms.raise(DAMAGED_MESSAGE, "a", "cleared", "text");
        alarms.raise(DEAD_LETTER_LOOP, "a", "deleted", "text");
        alarms.raise(DEAD_LETTER_LOOP, "a", "kept", "text");
        alarms.raise(DEAD_LETTER_LOOP, "b", "kept", "text");

        alarms.clear(DAMAGED_MESSAGE, "a", "cleared");
        alarms.clearQueue("a", "deleted");
        alarms.clearHost("b");

        assertThat(alarms.all()).extracting(Alarm::host, Alarm::queue).containsExactly(tuple("a", "kept"));
    }

    @Test
    void noFloodOfAlarmsHidesAnotherHostsOrLosesACount() {
        int hosts = 100;
        int queues = 200;
        for (int i = 0; i < hosts * queues; i++) {
            alarms.raise(DEAD_LETTER_LOOP, "host" + i / queues, "queue" + i, "text");
        }
        alarms.raise(DAMAGED_MESSAGE, "quiet", "orders", "message 7 in orders");

        assertThat(alarms.all()).hasSizeLessThanOrEqualTo(AlarmRegistry.MAX_TOTAL + hosts + 1);
        assertThat(alarms.all()).filteredOn(Alarm::host, "host0").hasSize(AlarmRegistry.MAX_PER_HOST_AND_KIND + 1);
        assertThat(alarms.all()).last().returns("message 7 in orders", Alarm::text);
        assertThat(alarms.all().stream().mapToLong(Alarm::count).sum()).isEqualTo(hosts * queues + 1);
    }
}

package dev.waypost.engine.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.store.TestStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TurnSchedulerTest {
    private final AtomicLong nanos = new AtomicLong();
    private final WorkBudget budget =
            new WorkBudget(new TestStore(TestStore.ALL_HISTORY, 1).store().journal(), nanos::get);
    private final TurnScheduler scheduler = new TurnScheduler(budget);
    private final List<String> turns = new ArrayList<>();

    @ParameterizedTest
    @ValueSource(strings = {"/", "another host"})
    void aShortTaskDoesNotShareItsRoundWithOneThatOverran(String host) {
        scheduler.wake(new Task("/", "long", 50, true));
        assertThat(round()).containsExactly("long");
        assertThat(round()).containsExactly("long");

        scheduler.wake(new Task(host, "short", 0, false));
        assertThat(round()).containsExactly("short");
        assertThat(scheduler.hasWork()).isTrue();
        assertThat(round()).containsExactly("long");
    }

    private List<String> round() {
        turns.clear();
        budget.beginRound();
        scheduler.runTurns(() -> {});
        return turns;
    }

    private final class Task implements ScheduledTask {
        private final String host;
        private final String name;
        private final long millis;
        private final boolean hasMore;

        Task(String host, String name, long millis, boolean hasMore) {
            this.host = host;
            this.name = name;
            this.millis = millis;
            this.hasMore = hasMore;
        }

        @Override
        public String host() {
            return host;
        }

        @Override
        public boolean takeTurn() {
            turns.add(name);
            nanos.addAndGet(Duration.ofMillis(millis).toNanos());
            return hasMore;
        }
    }
}

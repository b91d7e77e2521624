package dev.waypost.engine.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.store.TestStore;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class WorkBudgetTest {
    private final AtomicLong nanos = new AtomicLong();
    private final WorkBudget budget =
            new WorkBudget(new TestStore(TestStore.ALL_HISTORY, 1).store().journal(), nanos::get);

    @Test
    void aSlowSliceEndsByTimeButNotBeforeItsFirstSixteenKibibytes() {
        budget.beginRound();
        nanos.addAndGet(Duration.ofSeconds(1).toNanos());

        budget.spend((16 << 10) - 1);
        assertThat(budget.isSliceOver()).isFalse();
        budget.spend(1);
        assertThat(budget.isSliceOver()).isTrue();
    }

    @Test
    void aFastSliceEndsByItsBytes() {
        budget.beginRound();

        budget.spend((128 << 10) - 1);
        assertThat(budget.isSliceOver()).isFalse();
        budget.spend(1);
        assertThat(budget.isSliceOver()).isTrue();
    }
}

package dev.waypost.http.rates;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.view.QueueView;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntToLongFunction;
import org.junit.jupiter.api.Test;

/** A backlog is given as a function of the second, and sampled every five. */
class BacklogTrendsTest {
    @Test
    void steadyGrowthIsSeenWithinFortySecondsWithItsRate() {
        assertThat(growthUntil(40, 100, second -> 50L * second)).last().isEqualTo(50.0);
        assertThat(growthUntil(40, 0.2, second -> second / 5)).last().isEqualTo(0.2);
        assertThat(growthUntil(40, 1000, second -> 1_000_000 + 20L * second))
                .last()
                .isEqualTo(20.0);
    }

    @Test
    void growthInBatchesIsSeen() {
        assertThat(growthUntil(50, 100, second -> second / 10 * 1000L).get(10)).isPositive();
    }

    @Test
    void growthThatHasStoppedIsNoLongerReported() {
        assertThat(growthUntil(90, 0, second -> 50L * Math.min(second, 60)))
                .last()
                .isEqualTo(0.0);
    }

    @Test
    void aBurstADrainAndBusyConsumersAreNoGrowth() {
        Random random = new Random(1);

        assertThat(growthUntil(120, 0, second -> 30_000)).containsOnly(0.0);
        assertThat(growthUntil(120, 0, second -> 30_000 - 100L * second)).containsOnly(0.0);
        assertThat(growthUntil(120, 100, second -> 2000 - second % 20 * 100L)).containsOnly(0.0);
        assertThat(growthUntil(3600, 10_000, second -> 1 + random.nextInt(2000)))
                .containsOnly(0.0);
    }

    private static List<Double> growthUntil(int lastSecond, double arrivalsPerSecond, IntToLongFunction backlog) {
        var declaration = new QueueDeclaration("orders", true, false, false, FieldTable.EMPTY);
        BacklogTrends trends = BacklogTrends.NONE;
        List<Double> growth = new ArrayList<>();
        for (int second = 0; second <= lastSecond; second += 5) {
            long ready = backlog.applyAsLong(second);
            var queue = new QueueView(
                    1,
                    0,
                    true,
                    true,
                    null,
                    0,
                    "/",
                    declaration,
                    null,
                    null,
                    ready,
                    0,
                    0,
                    0,
                    0,
                    0,
                    null,
                    0,
                    0,
                    1,
                    null,
                    null);
            trends = trends.next(second * 1000L, List.of(queue));
            growth.add(trends.growthPerSecond(queue, arrivalsPerSecond));
        }
        return growth;
    }
}

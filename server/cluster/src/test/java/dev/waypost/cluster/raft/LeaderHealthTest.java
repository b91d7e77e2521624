package dev.waypost.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LeaderHealthTest {
    private final LeaderHealth health = new LeaderHealth();

    @ParameterizedTest
    @CsvSource({"1000, 21", "30, 21", "10, 29"})
    void aDiskThatHangsOrCrawlsBehindTheFollowersEndsTheLeadershipWithinSeconds(int ticksForASync, int atMost) {
        // A write counts as slow from its second tick on.
        int ticks = 0;
        while (health.tick(new LeaderHealth.Sample(true, ticks % ticksForASync >= 1, false, ticks)) == null
                && ticks < 100) {
            ticks++;
        }
        assertThat(ticks).isBetween(19, atMost);
    }

    @Test
    void aDiskThatFallsBehindForASecondNowAndThenDoesNot() {
        for (int tick = 0; tick < 1000; tick++) {
            assertThat(health.tick(new LeaderHealth.Sample(true, tick % 40 < 10, true, tick)))
                    .isNull();
        }
    }

    @Test
    void aLeaderThatCommitsNothingResignsAfterTenSeconds() {
        for (int tick = 1; tick < 100; tick++) {
            assertThat(health.tick(new LeaderHealth.Sample(true, false, true, 0)))
                    .isNull();
        }
        assertThat(health.tick(new LeaderHealth.Sample(true, false, true, 0))).contains("nothing has been committed");
    }
}

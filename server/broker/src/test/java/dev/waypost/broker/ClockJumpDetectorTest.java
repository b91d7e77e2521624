package dev.waypost.broker;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClockJumpDetectorTest {
    private long wallMillis = 1_800_000_000_000L;
    private long steadyNanos;
    private final ClockJumpDetector watch = new ClockJumpDetector(wallMillis, () -> steadyNanos);

    @ParameterizedTest
    @CsvSource({"60000, 0", "61000, 0", "3660000, 3600000", "0, -60000"})
    void aJumpIsNoticedOnceAndAPauseOrADriftIsNone(long wallMillisInAMinute, long jumpMillis) {
        wallMillis += wallMillisInAMinute;
        steadyNanos += TimeUnit.MINUTES.toNanos(1);

        assertThat(watch.check(wallMillis)).isEqualTo(jumpMillis);
        assertThat(watch.check(wallMillis)).isZero();
    }
}

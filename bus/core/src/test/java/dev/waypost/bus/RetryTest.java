package dev.waypost.bus;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetryTest {
    private final Random random = new Random(1);

    @ParameterizedTest
    @CsvSource({"1, 0.2, 1000, 1200", "3, 0.2, 4000, 4800", "9, 0.2, 10000, 12000", "3, 0, 4000, 4000"})
    void waitsSpreadOverTheirJitterAndStayBelowTheLongest(int attempt, double jitter, long least, long most) {
        var retry =
                Retry.backOff(10, Duration.ofSeconds(1), Duration.ofSeconds(12)).withJitter(jitter);

        var waits = LongStream.generate(() -> retry.waitAfter(attempt, random).toMillis())
                .limit(500)
                .summaryStatistics();

        assertThat(waits.getMin()).isBetween(least, least + 50);
        assertThat(waits.getMax()).isBetween(most - 50, most);
    }
}

package dev.waypost.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuantityParserTest {
    @ParameterizedTest
    @CsvSource({
        "15m, 2026-03-02T11:45:00Z",
        "2026-03-01, 2026-03-01T00:00:00Z",
        "2026-03-01 14:30+02:00, 2026-03-01T12:30:00Z",
        "2026-03-01t12:00:00.5z, 2026-03-01T12:00:00.500Z"
    })
    void readsMoments(String text, Instant expected) {
        assertThat(QuantityParser.instant(text, Instant.parse("2026-03-02T12:00:00Z")))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "17, 17", "512MB, 512000000", "10GiB, 10737418240", "' 1.5 kib ', 1536", "2\u00a0KB, 2000"})
    void readsSizes(String text, long bytes) {
        assertThat(QuantityParser.size(text)).isEqualTo(bytes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-1", "10G", "1,5GB", "1.000", "GiB", "10s", "9999999999TiB"})
    void refusesWhatIsNotPlainlyASize(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> QuantityParser.size(text));
    }

    @ParameterizedTest
    @CsvSource({
        "250, PT0.25S",
        "5MS, PT0.005S",
        "10 S, PT10S",
        "3m, PT3M",
        "3Min, PT3M",
        "72h, P3D",
        "0.5d, PT12H",
        "1h30m, PT90M",
        "2 days 1 second, P2DT1S"
    })
    void readsTimes(String text, Duration time) {
        assertThat(QuantityParser.duration(text)).isEqualTo(time);
    }

    @ParameterizedTest
    @ValueSource(strings = {"3M", "1h30", "30m1h", "1.5", "-1s", "10MB"})
    void refusesWhatIsNotPlainlyATime(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> QuantityParser.duration(text));
    }

    @ParameterizedTest
    @ValueSource(strings = {"4294967297", "1.000", "1,000", "1k"})
    void refusesCountsThatWouldBeMisread(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> QuantityParser.count(text));
    }
}

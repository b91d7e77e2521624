package dev.waypost.http.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WebhookBackoffTest {
    private final WebhookBackoff backoff = new WebhookBackoff();
    private long nowMillis;

    @Test
    void thePauseForAnOverloadedReceiverDoublesUpToAMinuteAndASuccessStartsItOver() {
        assertThat(IntStream.range(0, 8).mapToObj(i -> pauseAfter(502)))
                .containsExactly(1000L, 2000L, 4000L, 8000L, 16_000L, 32_000L, 60_000L, 60_000L);
        backoff.succeeded();
        assertThat(pauseAfter(WebhookFailure.NO_ANSWER)).isEqualTo(1000);
    }

    @Test
    void requestsThatFailTogetherCountOnce() {
        IntStream.range(0, 5).forEach(i -> backoff.failed(new WebhookFailure("", 429, 0), 0));

        assertThat(backoff.remainingMillis(0)).isEqualTo(1000);
    }

    @Test
    void badMessagesHoldUpOthersOnlyFromTheTenthOnAndNeverForLong() {
        assertThat(IntStream.range(0, 9).mapToObj(i -> pauseAfter(500))).containsOnly(0L);
        assertThat(IntStream.range(0, 9).mapToObj(i -> pauseAfter(500))).containsOnly(1000L);
    }

    @ParameterizedTest
    @CsvSource({"0, 0, 5000", "0, 1, 6000", "3, 0, 40000", "100000, 0, 600000"})
    void aMessagesWaitDoublesUpToTenMinutes(int failures, double random, long millis) {
        assertThat(WebhookBackoff.retryMillis(failures, random)).isEqualTo(millis);
    }

    @ParameterizedTest
    @CsvSource({
        "120, 120000",
        "'Thu, 01 Jan 1970 00:01:00 GMT', 59000",
        "'Thu, 01 Jan 1970 00:00:00 GMT', 0",
        "99999999999999999999999, 86400000",
        "soon, 0",
        "-5, 0",
        ", 0"
    })
    void retryAfterIsSecondsOrADateAndAtMostADay(String header, long millis) {
        assertThat(WebhookFailure.retryAfterMillis(header, 1000)).isEqualTo(millis);
    }

    private long pauseAfter(int status) {
        backoff.failed(new WebhookFailure("", status, 0), nowMillis);
        long pauseMillis = backoff.remainingMillis(nowMillis);
        nowMillis += pauseMillis;
        return pauseMillis;
    }
}

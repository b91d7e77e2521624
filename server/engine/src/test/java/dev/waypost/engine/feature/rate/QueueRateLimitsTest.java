package dev.waypost.engine.feature.rate;

import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueueRateLimitsTest {
    private final SimulatedEngine broker = SimulatedEngine.started();
    private final TestClient client = broker.connect();

    /** Four a second, starting 600 ms into a second. */
    @ParameterizedTest
    @CsvSource({
        "token-bucket, 0 0 0 0 250 500 750 1000 1250",
        "leaky-bucket, 0 248 498 748 998 1248 1498 1748 1998",
        "fixed-window, 0 0 0 0 400 400 400 400 1400",
        "sliding-window, 0 0 0 0 1001 1001 1001 1001 2002"
    })
    void eachAlgorithmPacesAllConsumersTogether(String algorithm, String expectedMillis) {
        broker.advanceMillis(600);
        client.declare("q", table("x-rate-limit", 4, "x-rate-algorithm", algorithm));
        List<TestClient> consumers = List.of(broker.connect(), broker.connect());
        consumers.forEach(consumer -> consumer.consume("q"));
        IntStream.range(0, 9).forEach(i -> client.publish("q", "m"));
        List<String> times = new ArrayList<>();

        for (int millis = 0; millis < 3000; millis++) {
            for (TestClient consumer : consumers) {
                times.addAll(Collections.nCopies(consumer.received().size(), Integer.toString(millis)));
            }
            broker.advanceMillis(1);
        }

        assertThat(String.join(" ", times)).isEqualTo(expectedMillis);
    }

    @Test
    void aGetBeyondTheLimitFindsNothingAndTheExcessWaitsInTheQueue() {
        client.declare("q", table("x-rate-limit", 1, "x-rate-period", 60_000));
        client.publish("q", "first");
        client.publish("q", "second");
        client.get("q");

        broker.advanceMillis(59_999);
        assertThat(client.call(new Request.Get("q", true))).isEqualTo(new Event.NothingToGet());
        broker.advanceMillis(1);
        assertThat(client.drain("q")).containsExactly("second");
    }

    @Test
    void settingTheClockBackDoesNotStallTheQueue() {
        client.declare("q", table("x-rate-limit", 1));
        client.consume("q");
        client.publish("q", "first");
        client.publish("q", "second");
        client.receive("first");

        broker.advance(Duration.ofHours(-1));
        client.queuedCount("q");
        broker.advanceMillis(1000);

        assertThat(client.received()).containsExactly("second");
    }
}

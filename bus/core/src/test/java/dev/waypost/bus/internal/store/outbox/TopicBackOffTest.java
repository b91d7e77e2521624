package dev.waypost.bus.internal.store.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.bus.internal.transport.Envelope;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TopicBackOffTest {
    private final TopicBackOff stuck = new TopicBackOff();

    private static OutboxRow tried(String topic) {
        return new OutboxRow(1, new Envelope("id", topic, Map.of(), new byte[0]), null, 1);
    }

    @Test
    void aTopicsRowsSpreadOutTheMoreThereAreAndDelayNoOtherTopics() {
        IntStream.range(0, 100_000).forEach(i -> stuck.failed(tried("orders"), "no subscriber"));

        assertThat(stuck.failed(tried("orders"), "no subscriber")).isGreaterThan(Duration.ofMinutes(5));
        assertThat(stuck.failed(tried("payments"), "no subscriber")).isEqualTo(Duration.ofMillis(500));
    }

    @Test
    void aRowThatGetsThroughWakesItsTopicOnce() {
        stuck.succeeded(tried("orders"));
        stuck.succeeded(tried("orders"));

        assertThat(stuck.takeRecovered()).containsExactly("orders");
        assertThat(stuck.takeRecovered()).isEmpty();
    }
}

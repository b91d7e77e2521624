package dev.waypost.engine;

import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The clock is a year ahead for a moment, or is set back by a year. */
class ClockJumpTest {
    private static final Duration YEAR = Duration.ofDays(365);

    private final SimulatedEngine broker = SimulatedEngine.started();
    private TestClient client = broker.connect();

    @BeforeEach
    void queueMessagesOfEachKind() {
        client.declare("dead");
        client.declare("plain");
        client.declare("delayed");
        client.declare("retried", table("x-delayed-retry-min", 1000));
        client.declare(
                "expiring",
                table("x-message-ttl", 1000, "x-dead-letter-exchange", "", "x-dead-letter-routing-key", "dead"));
        IntStream.range(0, 100).forEach(i -> client.publish("plain", "x".repeat(200)));
        client.publish("delayed", "m", table("x-deliver-in", 1000));
        client.publish("expiring", "m");
        client.publish("retried", "m");
        client.settle(client.get("retried").deliveryTag(), Request.AckType.NACK_REQUEUE);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aJumpAheadFiresEachTimerOnceAndLeavesOtherMessagesAlone(boolean whileDown) {
        jump(YEAR, whileDown);
        jump(YEAR.negated(), whileDown);
        broker.advanceMillis(2000);

        assertThat(lengths()).containsExactly(100L, 1L, 1L, 0L, 1L);
        assertThat(client.drain("plain")).containsOnly("x".repeat(200));
        assertThat(client.drain("retried")).containsExactly("m");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aJumpBackPostponesExistingTimersAndNoNewOne(boolean whileDown) {
        jump(YEAR.negated(), whileDown);
        client.publish("delayed", "new", table("x-deliver-in", 1000));
        broker.advanceMillis(2000);

        assertThat(client.drain("delayed")).containsExactly("new");
        assertThat(client.call(new Request.Get("retried", true))).isInstanceOf(Event.NothingToGet.class);
        assertThat(lengths()).containsExactly(100L, 0L, 1L, 1L, 0L);
        jump(YEAR, whileDown);
        assertThat(lengths()).containsExactly(100L, 1L, 1L, 0L, 1L);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, -1})
    void aConsumerTimeoutIsNeitherShortenedNorLengthened(int years) {
        client.get("plain");
        broker.advance(Duration.ofMinutes(20));

        jump(YEAR.multipliedBy(years), false);

        broker.advance(Duration.ofMinutes(9));
        assertThat(client.queuedCount("plain")).isEqualTo(99);
        broker.advance(Duration.ofMinutes(1));
        assertThat(broker.connect().queuedCount("plain")).isEqualTo(100);
    }

    private void jump(Duration by, boolean whileDown) {
        if (whileDown) {
            broker.takeDown(true);
            broker.setClock(broker.nowMillis() + by.toMillis());
            broker.start();
            client = broker.connect();
        } else {
            broker.jumpClock(by);
        }
    }

    private List<Long> lengths() {
        return Stream.of("plain", "delayed", "retried", "expiring", "dead")
                .map(client::queuedCount)
                .toList();
    }
}

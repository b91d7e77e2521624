package dev.waypost.engine.feature.retry;

import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Request.AckType;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RetryTest {
    private final SimulatedEngine broker = SimulatedEngine.started();
    private TestClient client = broker.connect();

    @ParameterizedTest
    @CsvSource({",, 100 100 100", "250,, 100 200 250", "1000, 3, 100 300 900 1000", ", 1.5, 100 150 225"})
    void theWaitFollowsTheFormulaThatTheArgumentsChoose(String max, String multiplier, String waits) {
        FieldTable arguments = table("x-delayed-retry-min", 100);
        arguments = max == null ? arguments : arguments.with("x-delayed-retry-max", max);
        start(multiplier == null ? arguments : arguments.with("x-delayed-retry-multiplier", multiplier));

        for (String wait : waits.split(" ", -1)) {
            client.settle(client.receive("m").deliveryTag(), AckType.NACK_REQUEUE);
            broker.advanceMillis(Long.parseLong(wait));
            assertThat(client.received()).isEmpty();
            broker.advanceMillis(1);
        }
        assertThat(countOf(client.receive("m"))).isEqualTo(FieldValue.of(waits.split(" ", -1).length));
    }

    @ParameterizedTest
    @CsvSource({"all, nack reject lost timeout", "failed, reject lost", "returned, nack timeout", "disabled, ''"})
    void theTypePicksWhichFailuresWaitAndAllOfThemCount(String type, String expected) {
        start(table(
                "x-delayed-retry-min",
                100,
                "x-delayed-retry-type",
                type,
                "x-delivery-limit",
                9,
                "x-consumer-timeout",
                5000));
        List<String> waited = new ArrayList<>();

        for (String failure : List.of("nack", "reject", "lost", "timeout")) {
            long tag = client.receive("m").deliveryTag();
            client.call(new Request.Cancel("q"));
            switch (failure) {
                case "nack" -> client.settle(tag, AckType.NACK_REQUEUE);
                case "reject" -> client.settle(tag, AckType.REJECT_REQUEUE);
                case "lost" -> client.loseConnection();
                default -> broker.advanceMillis(5001);
            }
            client = broker.connect();
            client.consume("q");
            if (client.queuedCount("q") == 1) {
                waited.add(failure);
            }
            broker.advanceMillis(101);
        }

        assertThat(String.join(" ", waited)).isEqualTo(expected);
        assertThat(countOf(client.receive("m"))).isEqualTo(FieldValue.of(4));
    }

    @ParameterizedTest
    @ValueSource(strings = {"close channel", "close connection", "recover", "restart", "crash"})
    void whatIsNoFailureNeitherWaitsNorCounts(String event) {
        start(table("x-delayed-retry-min", 100, "x-delivery-limit", 0));
        client.receive("m");
        client.call(new Request.Cancel("q"));

        switch (event) {
            case "close channel" -> client.call(new Request.CloseChannel());
            case "close connection" -> client.disconnect();
            case "recover" -> client.call(new Request.Recover());
            case "restart" -> broker.restart();
            default -> broker.crash();
        }

        assertThat(countOf(broker.connect().get("q"))).isNull();
    }

    @Test
    void theCountCarriesOnThroughARestartAndTheDeadLetterSaysWhereAndWhy() {
        start(table("x-delivery-limit", 4));
        fail(2);
        broker.restart();
        client = broker.connect();
        for (int failures = 2; failures <= 4; failures++) {
            Event.Got got = client.get("q");
            assertThat(countOf(got)).isEqualTo(FieldValue.of(failures));
            client.settle(got.deliveryTag(), AckType.NACK_REQUEUE);
        }

        assertThat(client.queuedCount("q")).isZero();
        FieldTable death = client.get("q.dead")
                .message()
                .headers()
                .get("x-death")
                .elements()
                .get(0)
                .table();
        assertThat(death.text("queue")).isEqualTo("q");
        assertThat(death.text("reason")).isEqualTo("delivery_limit");
    }

    @Test
    void aWaitOutlastsARestart() {
        start(table("x-delayed-retry-min", 1000));
        fail(1);
        broker.restart();
        client = broker.connect();
        client.consume("q");

        broker.advanceMillis(1000);
        assertThat(client.received()).isEmpty();
        broker.advanceMillis(1);
        assertThat(client.received()).containsExactly("m");
    }

    @Test
    void aQuorumQueueAllowsTwentyFailures() {
        start(table("x-queue-type", "quorum"));

        fail(21);

        assertThat(client.received()).isEmpty();
        assertThat(client.drain("q.dead")).containsExactly("m");
    }

    @ParameterizedTest
    @CsvSource({"x-queue-type, classic", "x-delivery-limit, -1"})
    void aClassicQueueAndALimitOfMinusOneAllowAnyNumber(String name, String value) {
        start(table("x-queue-type", "quorum", name, value));

        fail(30);

        assertThat(client.received()).containsExactly("m");
    }

    @ParameterizedTest
    @CsvSource({"amq.fanout, graveyard", "amq.direct, q.dead", "missing, q.dead"})
    void theDeadQueueTakesWhatTheDeadLetterExchangeCannotRoute(String exchange, String expected) {
        client.declare("graveyard");
        client.declare("q.dead");
        client.bind("amq.fanout", "graveyard", "", table());
        start(table("x-delivery-limit", 0, "x-dead-letter-exchange", exchange));

        fail(1);

        assertThat(client.drain(expected)).containsExactly("m");
        assertThat(client.queuedCount("graveyard") + client.queuedCount("q.dead"))
                .isZero();
    }

    @Test
    void aMessageAtItsLimitComesBackThroughAWaitQueue() {
        client.declare(
                "wait", table("x-message-ttl", 1000, "x-dead-letter-exchange", "", "x-dead-letter-routing-key", "q"));
        start(table("x-delivery-limit", 0, "x-dead-letter-exchange", "", "x-dead-letter-routing-key", "wait"));

        fail(1);
        broker.advanceMillis(1000);

        assertThat(client.received()).containsExactly("m");
    }

    private void start(FieldTable arguments) {
        client.declare("q", arguments);
        client.publish("q", "m");
        client.consume("q");
    }

    private void fail(int times) {
        for (int i = 0; i < times; i++) {
            client.settle(client.receive("m").deliveryTag(), AckType.NACK_REQUEUE);
        }
    }

    private static FieldValue countOf(Event.WithMessage delivery) {
        return delivery.message().headers().get("x-delivery-count");
    }
}

package dev.waypost.engine.api.message;

import static dev.waypost.engine.harness.TestMessages.message;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WrongValuesTest {
    private final SimulatedEngine broker = SimulatedEngine.started();
    private final TestClient client = broker.connect();

    @ParameterizedTest
    @CsvSource({
        "x-delayed-retry-min, -1",
        "x-delayed-retry-min, soon",
        "x-delayed-retry-min, 1.5",
        "x-delayed-retry-max, 99",
        "x-delayed-retry-max, 999999999999999",
        "x-delayed-retry-multiplier, 0.5",
        "x-delayed-retry-multiplier, twice",
        "x-delayed-retry-type, some",
        "x-delivery-limit, -2",
        "x-delivery-limit, 99999999999999999999",
        "x-order-on-dead, drop",
        "x-dedup-window, 0",
        "x-rate-limit, 0",
        "x-rate-period, 0",
        "x-rate-algorithm, fair",
        "x-consumer-timeout, 0",
        "x-timeout-action, ignore",
        "x-single-active-consumer, yes",
        "x-message-ttl, -1"
    })
    void aWrongQueueArgumentIsRefusedByName(String name, String value) {
        expectRefusal(declaration(table("x-delayed-retry-min", 100, "x-rate-limit", 1, name, value)), name);
    }

    @ParameterizedTest
    @CsvSource({
        "x-delayed-retry-max, 5",
        "x-delayed-retry-multiplier, 2",
        "x-delayed-retry-type, all",
        "x-rate-period, 5",
        "x-rate-algorithm, token-bucket"
    })
    void anArgumentThatMeansNothingAloneIsRefusedByName(String name, String value) {
        expectRefusal(declaration(table(name, value)), name);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"x-deliver-in", "x-deliver-at", "x-delay", "x-order-key", "x-deduplication-header", "x-tags"})
    void aHeaderOfTheWrongTypeIsRefusedByName(String name) {
        client.declareExchange("later", ExchangeType.DELAYED, table("x-delayed-type", "direct"));
        client.declare("q", table("x-dedup-window", 1000));
        client.bind("later", "q", "", table());
        client.bind("later", "q", "", table("x-tags", "a"));

        expectRefusal(new Request.Publish(message("later", "", "m", table(name, true)), false), name);
    }

    @ParameterizedTest
    @ValueSource(strings = {"x-delay", "x-deduplication-header", "x-tags", "x-cache-ttl", "x-receipt"})
    void aHeaderThatItsTargetDoesNotReadMayHoldAnything(String name) {
        client.declare("q");
        client.bind("amq.direct", "q", "", table());

        client.publish(message("amq.direct", "", "m", table(name, true)));

        assertThat(client.get("q").message().headers().get(name)).isEqualTo(FieldValue.of(true));
    }

    @Test
    void anOrderKeyIsOfNoConcernWhereNoQueueIsReached() {
        client.call(new Request.Publish(message("", "nowhere", "m", table("x-order-key", true)), true));

        assertThat(client.take(Event.Returned.class)).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "x-deliver-in",
                "x-deliver-at",
                "x-delay",
                "x-order-key",
                "x-deduplication-header",
                "x-tags",
                "x-prepare",
                "x-prepare-check",
                "x-prepare-timeout"
            })
    void aNullHeaderIsAnAbsentOne(String name) {
        client.declareExchange("later", ExchangeType.DELAYED, table("x-delayed-type", "direct"));
        client.declare("q", table("x-dedup-window", 1000));
        client.bind("later", "q", "", table());
        client.bind("later", "q", "", table("x-tags", "a"));
        FieldValue nothing = FieldValue.read(ByteBuffer.wrap(new byte[] {'V'}));

        client.publish(message("later", "", "first", table(name, nothing)));
        client.publish(message("later", "", "second", table(name, nothing)));

        assertThat(client.drain("q")).containsExactly("first", "second");
    }

    @ParameterizedTest
    @CsvSource({"x-tags, ' , '", "x-tags-match, most"})
    void aWrongBindingArgumentIsRefusedByName(String name, String value) {
        client.declare("q");

        expectRefusal(
                new Request.Bind(
                        new Binding("amq.topic", BindingDestination.queue("q"), "", table("x-tags", "a", name, value))),
                name);
    }

    @ParameterizedTest
    @CsvSource({"x-consumer-timeout, 0", "x-timeout-action, ignore", "x-receipts, please"})
    void aWrongConsumerArgumentIsRefusedByName(String name, String value) {
        client.declare("q");

        expectRefusal(new Request.Consume("q", "", false, false, table(name, value)), name);
    }

    /** Each is 100, behind the letter of its type on the wire. */
    @ParameterizedTest
    @CsvSource({
        "b, 64",
        "B, 64",
        "s, 0064",
        "u, 0064",
        "I, 00000064",
        "i, 00000064",
        "l, 0000000000000064",
        "f, 42c80000",
        "d, 4059000000000000",
        "D, 01000003e8",
        "S, 00000003313030"
    })
    void everyNumericTypeAndAStringOfDigitsIsANumber(char type, String hex) {
        FieldValue hundred = FieldValue.read(
                ByteBuffer.wrap(HexFormat.of().parseHex(HexFormat.of().toHexDigits((byte) type) + hex)));
        client.declare("q", table("x-message-ttl", hundred));
        client.publish("q", "m", table("x-deliver-in", hundred));
        List<Long> counts = new ArrayList<>();

        for (long millis : new long[] {100, 1, 99, 1}) {
            broker.advanceMillis(millis);
            counts.add(client.queuedCount("q"));
        }

        assertThat(counts).containsExactly(0L, 1L, 1L, 0L);
    }

    private void expectRefusal(Request request, String name) {
        assertThat(client.refusalOf(request)).startsWith("406").contains("'" + name + "'");
    }

    private static Request declaration(FieldTable arguments) {
        return new Request.DeclareQueue(new QueueDeclaration("q", true, false, false, arguments));
    }
}

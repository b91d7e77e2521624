package dev.waypost.engine.api.message;

import static dev.waypost.engine.harness.TestMessages.message;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DelayTest {
    private final SimulatedEngine broker = SimulatedEngine.started();
    private TestClient client = broker.connect();

    @BeforeEach
    void declareQueue() {
        client.declare("q");
    }

    @Test
    void mandatoryMessagesWithShortAndLongDelaysAreConfirmedAndEachArrivesOnceAtItsTime() {
        client.call(new Request.SelectConfirms());
        client.call(new Request.Publish(message("", "q", "soon", table("x-deliver-in", 1000)), true));
        client.call(new Request.Publish(message("", "q", "late", table("x-deliver-in", (1L << 32) + 1000)), true));
        assertThat(client.take(Event.Confirmed.class))
                .map(Event.Confirmed::sequence)
                .containsExactly(1L, 2L);

        broker.advanceMillis(1000);
        assertThat(client.drain("q")).isEmpty();
        broker.advanceMillis(1);
        assertThat(client.drain("q")).containsExactly("soon");
        broker.advanceMillis((1L << 32) - 1);
        assertThat(client.drain("q")).isEmpty();
        broker.advanceMillis(1);
        assertThat(client.drain("q")).containsExactly("late");
        assertThat(client.take(Event.Returned.class)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"x-deliver-in, 0", "x-deliver-at, " + SimulatedEngine.START_MILLIS})
    void elevenYearsAreRefused(String header, long fromMillis) {
        Message message = message(
                "",
                "q",
                "m",
                table(header, fromMillis + Duration.ofDays(11 * 365).toMillis()));

        assertThat(client.refusalOf(new Request.Publish(message, false)))
                .startsWith("406")
                .contains(header, "max-delay");
    }

    @Test
    void shuffledDelaysAllArriveThroughACrashNoneEarlyAndTheOverdueAtOnce() {
        List<Integer> steps =
                new ArrayList<>(IntStream.rangeClosed(1, 1000).boxed().toList());
        Collections.shuffle(steps, new Random(1));
        steps.forEach(step -> client.publish("q", step.toString(), table("x-deliver-in", step * 100)));
        broker.advanceMillis(1);
        expectOneEachStep(1, 500);
        // Gets ask for no sync. A declaration does, so the crash brings none of the first half back.
        client.declare("synced");

        broker.setClock(broker.nowMillis() + 200 * 100);
        broker.crash();
        client = broker.connect();

        assertThat(client.drain("q"))
                .map(Integer::valueOf)
                .containsExactlyElementsOf(
                        IntStream.rangeClosed(501, 700).boxed().toList());
        expectOneEachStep(701, 1000);
    }

    @Test
    void settingTheClockBackDeliversNothingTwiceAndNothingEarly() {
        client.publish("q", "first", table("x-deliver-in", 1000));
        client.publish("q", "second", table("x-deliver-in", 5000));
        broker.advanceMillis(2000);

        broker.advance(Duration.ofHours(-1));
        broker.crash();
        broker.advance(Duration.ofHours(1));

        client = broker.connect();
        assertThat(client.drain("q")).containsExactly("first");
        broker.advanceMillis(3001);
        assertThat(client.drain("q")).containsExactly("second");
    }

    @ParameterizedTest
    @CsvSource({"x-deliver-in, 0", "x-deliver-in, -5", "x-deliver-at, 1000", "x-delay, 5000"})
    void zeroNegativePastAndThePluginsHeaderOnAPlainExchangeMeanNow(String header, long value) {
        client.publish("q", "m", table(header, value));

        assertThat(client.drain("q")).containsExactly("m");
    }

    @Test
    void aMessageArrivesWithHeadersThatWouldNotDelayItAgain() {
        client.declareExchange("later", ExchangeType.DELAYED, table("x-delayed-type", "fanout"));
        client.bind("later", "q", "", table());
        client.publish(message("later", "", "m", table("x-delay", 500, "x-deliver-in", 100)));

        broker.advanceMillis(500);
        assertThat(client.queuedCount("q")).isZero();
        broker.advanceMillis(1);
        assertThat(client.get("q").message().headers()).isEqualTo(table("x-delay", -500));
    }

    @Test
    void aMandatoryMessageWithNoRouteAtPublishIsReturnedAndNotHeld() {
        client.call(new Request.Publish(message("", "later", "m", table("x-deliver-in", 100)), true));
        assertThat(client.take(Event.Returned.class)).hasSize(1);

        client.declare("later");
        broker.advanceMillis(101);
        assertThat(client.drain("later")).isEmpty();
    }

    @Test
    void aMessageIsRoutedWhenDueElseToTheAlternateExchangeElseToTheUnroutableQueue() {
        client.declare("spare");
        client.declareExchange("main", ExchangeType.DIRECT, table("alternate-exchange", "amq.direct"));
        for (String key : List.of("bound", "alternate", "nowhere")) {
            client.publish(message("main", key, key, table("x-deliver-in", 100)));
        }
        client.bind("main", "q", "bound", table());
        client.bind("amq.direct", "spare", "alternate", table());

        broker.advanceMillis(101);

        assertThat(client.drain("q")).containsExactly("bound");
        assertThat(client.drain("spare")).containsExactly("alternate");
        assertThat(client.drain("waypost.unroutable")).containsExactly("nowhere");
    }

    @Test
    void inATransactionTheDelayStartsAtTheCommitAndFansOut() {
        client.declare("other");
        client.bind("amq.fanout", "q", "", table());
        client.bind("amq.fanout", "other", "", table());
        client.call(new Request.SelectTransactions());
        client.publish(message("amq.fanout", "", "undone", table("x-deliver-in", 100)));
        client.call(new Request.Rollback());
        client.publish(message("amq.fanout", "", "kept", table("x-deliver-in", 100)));
        broker.advanceMillis(1000);
        client.call(new Request.Commit());
        broker.crash();
        client = broker.connect();

        broker.advanceMillis(100);
        assertThat(client.drain("q")).isEmpty();
        broker.advanceMillis(1);
        assertThat(client.drain("q")).containsExactly("kept");
        assertThat(client.drain("other")).containsExactly("kept");
    }

    private void expectOneEachStep(int first, int last) {
        for (int step = first; step <= last; step++) {
            broker.advanceMillis(99);
            assertThat(client.queuedCount("q")).isZero();
            broker.advanceMillis(1);
            assertThat(client.drain("q")).containsExactly(Integer.toString(step));
        }
    }
}

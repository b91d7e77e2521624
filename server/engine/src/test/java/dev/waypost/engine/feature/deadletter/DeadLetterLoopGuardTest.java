package dev.waypost.engine.feature.deadletter;

import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.engine.harness.TestMessages;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeadLetterLoopGuardTest extends DeadLetterFixture {
    private static final String FANOUT = "amq.fanout";

    @ParameterizedTest
    @ValueSource(strings = {"x-message-ttl", "x-max-length"})
    void twelveQueuesThatDeadLetterIntoEachOtherEndWithAnAlarm(String limit) {
        IntStream.range(0, 12)
                .forEach(i -> declareBound(FANOUT, "q" + i, table(limit, 0, "x-dead-letter-exchange", FANOUT)));

        client.publish(TestMessages.message(FANOUT, "", "m", FieldTable.EMPTY));

        assertThat(queuedTotal()).isEqualTo(12 * 11);
        assertThat(deadLettersIn("q0.dead")).isEqualTo(11);
        assertThat(alarms()).containsExactly(AlarmKind.DEAD_LETTER_LOOP);
    }

    @Test
    void layersOfFanoutsEndThoughTheyFormNoLoop() {
        for (int layer = 0; layer < 30; layer++) {
            client.declareExchange("x" + layer, ExchangeType.FANOUT, FieldTable.EMPTY);
            FieldTable onward = table("x-message-ttl", 0, "x-dead-letter-exchange", "x" + (layer + 1));
            declareBound("x" + layer, "a" + layer, onward);
            declareBound("x" + layer, "b" + layer, onward);
        }

        client.publish("a0", "m");

        assertThat(queuedTotal()).isEqualTo(64);
    }

    @Test
    void aLoopOfRejectsThatDoublesEndsAlsoThroughADelayAndARestart() {
        declareDelayedFanout("later");
        List<String> queues = List.of("a", "b");
        queues.forEach(queue -> declareBound("later", queue, table("x-dead-letter-exchange", "later")));
        client.publish("a", "m", table("x-delay", 10));
        reject("a");
        crash();
        broker.advanceMillis(11);

        for (int round = 0; round < 12; round++) {
            for (String queue : queues) {
                LongStream.range(0, client.queuedCount(queue)).forEach(i -> reject(queue));
            }
        }

        assertThat(queues).map(client::queuedCount).containsOnly(0L);
        assertThat(queuedTotal()).isBetween(2L, 1000L);
    }

    @Test
    void aRetryLoopThatFeedsAnAuditQueueGoesRoundForEver() {
        client.declare("work", table("x-dead-letter-exchange", FANOUT));
        declareBound(
                FANOUT,
                "wait",
                table("x-message-ttl", 0, "x-dead-letter-exchange", "", "x-dead-letter-routing-key", "work"));
        declareBound(FANOUT, "audit", table("x-dead-letter-exchange", "elsewhere"));
        client.publish("work", "m");

        IntStream.range(0, 150).forEach(i -> reject("work"));

        assertThat(client.queuedCount("audit")).isEqualTo(150);
        assertThat(alarms()).isEmpty();
    }

    @Test
    void aWaitMayEndInABroadcastOfAnyWidth() {
        client.declare("wait", table("x-message-ttl", 0, "x-dead-letter-exchange", FANOUT));
        IntStream.range(0, 150).forEach(i -> declareBound(FANOUT, "q" + i, table("x-dead-letter-exchange", "x")));

        client.publish("wait", "m");

        assertThat(queuedTotal()).isEqualTo(150);
    }

    @Test
    void aChainEndsBeforeItsHeaderGrowsWithoutBound() {
        for (int i = 0; i < 110; i++) {
            client.declare(
                    "q" + i,
                    table(
                            "x-message-ttl",
                            0,
                            "x-dead-letter-exchange",
                            "",
                            "x-dead-letter-routing-key",
                            "q" + (i + 1)));
        }

        client.publish("q0", "m");

        assertThat(client.drain("q100.dead")).containsExactly("m");
    }
}

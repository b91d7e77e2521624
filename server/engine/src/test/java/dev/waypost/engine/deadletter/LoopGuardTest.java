package dev.waypost.engine.deadletter;

import static dev.waypost.engine.harness.Samples.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.alarm.AlarmKind;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.harness.Samples;
import dev.waypost.engine.match.ExchangeType;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoopGuardTest extends DeadLetterFixture {
    private static final String FANOUT = "amq.fanout";

    @ParameterizedTest
    @ValueSource(strings = {"x-message-ttl", "x-max-length"})
    void twelveQueuesThatDeadLetterIntoEachOtherEndWithAnAlarm(String limit) {
        IntStream.range(0, 12)
                .forEach(i -> declareBound(FANOUT, "q" + i, table(limit, 0, "x-dead-letter-exchange", FANOUT)));

        client.publish(Samples.message(FANOUT, "", "m", FieldTable.EMPTY));

        assertThat(queuedInAll()).isEqualTo(12 * 11);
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

        assertThat(queuedInAll()).isEqualTo(64);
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
        assertThat(queuedInAll()).isBetween(2L, 1000L);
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

        assertThat(queuedInAll()).isEqualTo(150);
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

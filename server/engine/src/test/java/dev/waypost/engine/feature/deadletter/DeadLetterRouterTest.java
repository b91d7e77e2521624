package dev.waypost.engine.feature.deadletter;

import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.access.NamePattern;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestMessages;
import dev.waypost.engine.runtime.StateMemory;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeadLetterRouterTest extends DeadLetterFixture {
    private static final FieldTable AT_LEAST_ONCE =
            table("x-dead-letter-exchange", "amq.fanout", "x-dead-letter-strategy", "at-least-once");

    @Test
    void atLeastOnceKeepsALetterUntilItsExchangeHasARoute() {
        client.declare("q", AT_LEAST_ONCE);
        client.publish("q", "m");
        reject("q");
        crash();
        IntStream.range(0, 5).forEach(i -> broker.advanceMillis(200_000));
        assertThat(alarms()).containsExactly(AlarmKind.UNROUTABLE_DEAD_LETTER);

        declareBound("amq.fanout", "target", FieldTable.EMPTY);
        broker.advanceMillis(180_001);

        assertThat(deadLettersIn("target")).isOne();
        assertThat(queuedTotal()).isOne();
        assertThat(alarms()).isEmpty();
    }

    @Test
    void aDeadLetterThatWaitsForARouteGoesToTheUnroutableQueueOnceItsQueueIsDeleted() {
        client.declare("q", table("x-message-ttl", 0));
        FieldTable definition = table("dead-letter-exchange", "missing", "dead-letter-strategy", "at-least-once");
        broker.ask(admin -> admin.policies()
                .save(new Policy(SimulatedEngine.HOST, "p", NamePattern.EVERYTHING, "queues", 0, definition)));
        client.publish("q", "m");

        client.call(new Request.DeleteQueue("q", false, false), Event.Removed.class);
        broker.advanceMillis(1001);

        assertThat(client.drain("waypost.unroutable")).containsExactly("m");
    }

    @Test
    void aWrongStrategyIsRefused() {
        QueueDeclaration queue = new QueueDeclaration("q", true, false, false, table("x-dead-letter-strategy", "once"));

        assertThat(client.refusalOf(new Request.DeclareQueue(queue))).contains("406", "x-dead-letter-strategy");
    }

    @Test
    void aLetterWithADelayWaitsAtADelayedExchangeOnce() {
        declareDelayedFanout("later");
        client.declare("q", table("x-dead-letter-exchange", "later"));
        declareBound("later", "target", FieldTable.EMPTY);
        client.publish("q", "m", table("x-delay", 5000));
        reject("q");
        crash();

        broker.advanceMillis(5000);
        assertThat(client.queuedCount("target")).isZero();
        broker.advanceMillis(1);

        assertThat(deadLettersIn("target")).isOne();
        assertThat(client.get("target").message().headers().get("x-delay")).hasToString("-5000");
    }

    @ParameterizedTest
    @CsvSource({"work, false, 0", "deadlines, false, 0", "work, true, 1", "orders.dlq, false, 1"})
    void expiryFromAWaitQueueIsNotCountedAsADeadLetter(String target, boolean sourceHasWorkers, long deadLetters) {
        client.declare(target);
        client.declare(
                "q", table("x-message-ttl", 10, "x-dead-letter-exchange", "", "x-dead-letter-routing-key", target));
        if (sourceHasWorkers) {
            client.publish("q", "done");
            client.settle(client.get("q").deliveryTag(), Request.AckType.ACK);
        }
        client.publish("q", "m");

        broker.advanceMillis(10);

        assertThat(client.queuedCount(target)).isOne();
        assertThat(deadLettersIn(target)).isEqualTo(deadLetters);
    }

    @ParameterizedTest
    @CsvSource({"false, mine.dead", "true, 1.mine.dead"})
    void theDeadLettersOfAnExclusiveQueueAreItsOwnersAndGoWithIt(boolean nameIsTaken, String deadQueue) {
        if (nameIsTaken) {
            client.declare("mine.dead");
        }
        client.call(new Request.DeclareQueue(
                new QueueDeclaration("mine", false, true, false, table("x-delivery-limit", 0))));
        for (String body : List.of("one", "two")) {
            client.publish("mine", body);
            client.settle(client.get("mine").deliveryTag(), Request.AckType.NACK_REQUEUE);
        }

        assertThat(broker.connect().refusalOf(new Request.Get(deadQueue, true))).startsWith("405");
        assertThat(client.queuedCount(deadQueue)).isEqualTo(2);
        client.disconnect();
        assertThat(broker.connect().refusalOf(new Request.InspectQueue(deadQueue)))
                .startsWith("404");
    }

    @Test
    void withNoMemoryForADeadQueueTheLetterIsKeptAllTheSame() {
        client.declare("q", table("x-delivery-limit", 0));
        client.publish("q", "m");
        broker.ask(admin -> {
            StateMemory.HostAccount memory =
                    admin.messages().queues().require(SimulatedEngine.HOST, "q").memory();
            for (long bytes = Long.MAX_VALUE / 2; bytes > 0; bytes /= 2) {
                memory.add(memory.hasRoom(bytes) ? bytes : 0);
            }
            return true;
        });

        client.settle(client.get("q").deliveryTag(), Request.AckType.NACK_REQUEUE);

        assertThat(deadLettersIn("waypost.unroutable")).isOne();
        assertThat(alarms()).contains(AlarmKind.UNROUTABLE_DEAD_LETTER);
    }

    @Test
    void aMessageThatTakesTooManyStepsToRouteIsKeptInABrokerQueue() {
        client.declareExchange("x", ExchangeType.FANOUT, FieldTable.EMPTY);
        client.declare("q", table("x-dead-letter-exchange", "x"));
        FieldTable manyKeys = FieldTable.EMPTY.with(
                "CC",
                FieldValue.of(IntStream.range(0, 20_000)
                        .mapToObj(i -> FieldValue.of("k" + i))
                        .toList()));
        client.publish("q", "dead", manyKeys);
        client.publish(TestMessages.message("x", "", "due", manyKeys.with("x-deliver-in", FieldValue.of(10))));
        for (int i = 0; i < 60; i++) {
            client.declareExchange("d" + i, ExchangeType.DIRECT, FieldTable.EMPTY);
            client.call(new Request.Bind(new Binding("x", BindingDestination.exchange("d" + i), "", FieldTable.EMPTY)));
            client.bind("d" + i, "q", "other", FieldTable.EMPTY);
        }

        reject("q");
        broker.advanceMillis(11);

        assertThat(client.drain("q.dead")).containsExactly("dead");
        assertThat(client.drain("waypost.unroutable")).containsExactly("due");
        assertThat(alarms()).containsExactly(AlarmKind.UNROUTABLE_DEAD_LETTER, AlarmKind.UNROUTABLE_DUE_MESSAGE);
    }
}

package dev.waypost.engine.feature.limit;

import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Request.AckType;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.view.Alarm;
import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.engine.harness.EngineLimitsBuilder;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParkedMemoryLimitTest {
    private static final long LIMIT = 40_000;
    private static final int MESSAGES = 500;

    private final SimulatedEngine broker = SimulatedEngine.started();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aQueueStopsParkingWithinTheBudgetAndGoesOnInOrder(boolean behindAKey) {
        broker.restartWith(new EngineLimitsBuilder().stateBytes(LIMIT).build());
        TestClient client = broker.connect();
        client.declare("q", table("x-delayed-retry-min", 1_000_000));
        long emptyBytes = usedBytes();
        client.consume("q");
        List<String> sent =
                IntStream.range(0, MESSAGES).mapToObj(Integer::toString).toList();
        for (String body : sent) {
            client.publish("q", body, behindAKey ? table("x-order-key", "k") : table());
            client.take(Event.Delivered.class)
                    .forEach(failed -> client.settle(failed.deliveryTag(), AckType.NACK_REQUEUE));
            broker.advanceMillis(1000);
        }

        long parkedBytes = usedBytes();
        assertThat(parkedBytes).isBetween(emptyBytes + 10_000, LIMIT);
        assertThat(broker.<List<Alarm>>ask(admin -> admin.alarms().all()))
                .map(Alarm::kind)
                .containsExactly(AlarmKind.MEMORY_BUDGET);
        broker.crash();
        assertThat(usedBytes()).isEqualTo(parkedBytes);
        broker.restart();
        assertThat(usedBytes()).isEqualTo(parkedBytes);

        broker.advanceMillis(1_000_000);
        assertThat(broker.connect().drain("q")).isEqualTo(sent);
        assertThat(usedBytes()).isEqualTo(emptyBytes);
    }

    @Test
    void aQueueWithRetriesWaitingGoesOnDeliveringWhenOtherStateHasFilledTheMemory() {
        broker.restartWith(new EngineLimitsBuilder().stateBytes(1 << 20).build());
        TestClient client = broker.connect();
        client.declare("q", table("x-delayed-retry-min", 1_000_000));
        client.consume("q");
        for (int second = 0; second < 50; second++) {
            client.publish("q", "fails");
            client.settle(client.receive("fails").deliveryTag(), AckType.NACK_REQUEUE);
            broker.advanceMillis(1000);
        }
        TestClient greedy = broker.connect();
        int queues = 0;
        while (greedy.call(new Request.DeclareQueue(new QueueDeclaration("g" + queues, true, false, false, table())))
                instanceof Event.QueueStatus) {
            queues++;
        }

        client.publish("q", "next");
        assertThat(client.received()).containsExactly("next");
    }

    private long usedBytes() {
        return broker.ask(admin -> admin.hosts().memory().usedBytes());
    }
}

package dev.waypost.engine.feature.order;

import static dev.waypost.engine.harness.TestMessages.message;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Request.AckType;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.checkpoint.Retention;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Purging or deleting a dead queue releases the order keys that its dead letters hold. */
class DeadQueuePurgeTest {
    private static final int KEYS = 20_000;

    private final SimulatedEngine broker =
            SimulatedEngine.onEmptyDisk(StoreSettings.withRetention(new Retention(0, 0)), 0);
    private TestClient client;

    @BeforeEach
    void declareBlockingQueue() {
        broker.start();
        client = broker.connect();
        client.declare("q", table("x-delivery-limit", 0, "x-order-on-dead", "block"));
    }

    @ParameterizedTest
    @CsvSource({"true, false", "true, true", "false, false", "false, true"})
    void manyKeysAreReleasedOverSeveralRoundsAndARestartGoesOn(boolean purges, boolean restarts) {
        deadLetterOneOfEachKey(KEYS);
        client.declare(
                "late",
                table(
                        "x-delivery-limit",
                        0,
                        "x-order-on-dead",
                        "block",
                        "x-dead-letter-exchange",
                        "",
                        "x-dead-letter-routing-key",
                        "q.dead"));
        List.of("dies", "waits").forEach(body -> client.publish("late", body, table("x-order-key", "k")));
        TestClient worker = broker.connect();
        long tag = worker.get("late").deliveryTag();
        broker.takeLargestRoundBytes();
        long start = endAddress();
        // No round may end by time, or the restart could come before the worker's turn.
        broker.nanoClock().setBusy(false);

        client.send(
                List.of(purges ? new Request.PurgeQueue("q.dead") : new Request.DeleteQueue("q.dead", false, false)));
        // A dead letter that arrives in the middle of the work has to keep its key.
        worker.send(List.of(
                new Request.DeclareQueue(new QueueDeclaration("q.dead", true, false, false, table())),
                new Request.Settle(tag, false, AckType.NACK_REQUEUE)));
        if (restarts) {
            while (endAddress() == start) {
                assertThat(broker.step()).isTrue();
            }
            broker.restart();
        } else {
            broker.runUntilIdle();
            assertThat(broker.takeLargestRoundBytes()).isLessThan((endAddress() - start) * 3 / 4);
        }

        TestClient reader = broker.connect();
        Stream.of(0, KEYS - 1).forEach(key -> reader.publish("q", "next", table("x-order-key", key)));
        assertThat(reader.drain("q")).hasSize(2);
        assertThat(reader.call(new Request.Get("late", true))).isInstanceOf(Event.NothingToGet.class);
    }

    @Test
    void anUnackedDeadLetterKeepsItsKeyThroughAPurge() {
        deadLetterOneOfEachKey(2);
        long tag = client.get("q.dead").deliveryTag();
        publishOneOfEachKey(client, 2);
        client.consume("q");

        client.call(new Request.PurgeQueue("q.dead"));
        assertThat(client.received()).containsExactly("1");
        client.settle(tag, AckType.ACK);
        assertThat(client.received()).containsExactly("0");
    }

    private void deadLetterOneOfEachKey(int keys) {
        publishOneOfEachKey(client, keys);
        TestClient worker = broker.connect();
        worker.consume("q");
        worker.call(new Request.Settle(0, true, AckType.NACK_REQUEUE));
        worker.disconnect();
        assertThat(client.queuedCount("q.dead")).isEqualTo(keys);
    }

    private static void publishOneOfEachKey(TestClient publisher, int keys) {
        publisher.send(IntStream.range(0, keys)
                .mapToObj(key -> new Request.Publish(message("", "q", "" + key, table("x-order-key", key)), false))
                .toList());
    }

    private long endAddress() {
        return broker.store().journal().endAddress();
    }
}

package dev.waypost.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.checkpoint.Retention;
import dev.waypost.store.simulated.Outage;
import dev.waypost.store.simulated.SimulatedDisk;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Backlogs large enough to reach the limits on memory that the simulation's small messages never do. */
class BacklogTest {
    private static final StoreSettings SETTINGS =
            new StoreSettings(new Retention(0, 0), 2 << 20, 8 << 20, 1 << 18, 1 << 19, 1000, 1, 0);

    private final SimulatedEngine broker =
            new SimulatedEngine(new SimulatedDisk(1), SETTINGS, 1, SimulatedEngine.START_MILLIS);
    private TestClient client;

    @BeforeEach
    void start() {
        broker.start();
        client = broker.connect();
    }

    @Test
    void thousandsOfSmallMessagesComeBackInOrderFromAPackedSegment() {
        client.declare("kept");
        client.declare("purged");
        List<String> bodies = bodies(3000, 0);
        for (String body : bodies) {
            client.publish("kept", body);
            client.publish("purged", "x".repeat(600));
        }
        client.call(new Request.PurgeQueue("purged"));
        broker.advance(Duration.ofMinutes(1));
        assertThat(broker.disk().list()).anyMatch(name -> name.endsWith(".packed"));

        broker.crash();

        assertThat(broker.connect().drain("kept")).isEqualTo(bodies);
    }

    @Test
    void moreColdQueuesThanTheReadAheadHoldsAllDrainInOrder() {
        List<String> queues = IntStream.range(0, 60).mapToObj(i -> "queue-" + i).toList();
        for (String queue : queues) {
            client.declare(queue);
            client.call(
                    new Request.Bind(new Binding("amq.fanout", BindingDestination.queue(queue), "", FieldTable.EMPTY)));
        }
        List<String> bodies = bodies(40, 100_000);
        bodies.forEach(
                body -> client.publish(Message.of("amq.fanout", "", MessageProperties.NONE, body.getBytes(UTF_8))));

        broker.crash();

        TestClient reader = broker.connect();
        for (String body : bodies) {
            for (String queue : queues) {
                assertThat(reader.textOf(reader.get(queue))).isEqualTo(body);
            }
        }
    }

    @Test
    void aColdBacklogThatExpiresAtOnceIsDeadLetteredInOrderThroughACrash() {
        client.declare("dead");
        client.declare(
                "timed",
                FieldTable.EMPTY
                        .with("x-message-ttl", FieldValue.of(1000))
                        .with("x-dead-letter-exchange", "")
                        .with("x-dead-letter-routing-key", "dead"));
        List<String> bodies = bodies(3000, 4000);
        bodies.forEach(body -> client.publish("timed", body));
        broker.restart();

        broker.disk().failAfter(12);
        assertThatThrownBy(() -> broker.advance(Duration.ofSeconds(1))).isInstanceOf(Outage.class);
        broker.crash();

        assertThat(broker.connect().drain("dead")).isEqualTo(bodies);
    }

    private static List<String> bodies(int count, int paddingBytes) {
        return IntStream.range(0, count)
                .mapToObj(i -> i + "x".repeat(paddingBytes))
                .toList();
    }
}

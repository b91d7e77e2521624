package dev.waypost.engine.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.segment.Extent;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ColdReaderTest {
    @Test
    void eachOfManyWaitingReadersIsWokenOnceWithItsMessage() {
        SimulatedEngine broker = SimulatedEngine.started();
        TestClient client = broker.connect();
        client.declare("q");
        client.publish("q", "cold");
        client.consume("q");
        Event.Delivered delivered = client.receive("cold");
        Message message = delivered.message();
        IndexEntry entry = message.entryAt(new Extent(delivered.ref(), message.stored().length));
        broker.restart();
        ColdReader cold = new ColdReader(broker.store(), () -> 1);
        List<byte[]> takenWhenWoken = new ArrayList<>();

        for (int i = 0; i < 100; i++) {
            new MessageStore.Reader() {
                @Override
                public void wake() {
                    takenWhenWoken.add(cold.take(this, entry, () -> Stream.of(entry)));
                }
            }.wake();
        }
        takenWhenWoken.clear();
        broker.runUntilIdle();

        assertThat(takenWhenWoken).hasSize(100).containsOnly(message.stored());
    }
}

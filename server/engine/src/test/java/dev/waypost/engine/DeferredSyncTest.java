package dev.waypost.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.checkpoint.Retention;
import dev.waypost.store.journal.Journal;
import dev.waypost.store.simulated.SimulatedDisk;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DeferredSyncTest {
    private static final StoreSettings SETTINGS = StoreSettings.withRetention(new Retention(0, 0));

    private final SimulatedEngine broker = SimulatedEngine.onEmptyDisk(SETTINGS, 0);
    private TestClient client;
    private int syncs;

    @BeforeEach
    void ackAMessage() {
        broker.start();
        client = broker.connect();
        client.declare("orders");
        client.call(new Request.SelectConfirms());
        client.publish("orders", "acked");
        assertThat(client.take(Event.Confirmed.class)).hasSize(1);
        long tag = client.get("orders").deliveryTag();
        broker.observe((access, file) -> syncs += access == SimulatedDisk.Access.SYNC ? 1 : 0);
        client.sendAndRun(new Request.Settle(tag, false, Request.AckType.ACK));
    }

    @Test
    void anAckSharesTheSyncOfTheNextConfirmWhichDoesNotWait() {
        client.publish("orders", "next");

        assertThat(client.take(Event.Confirmed.class)).hasSize(1);
        assertThat(syncs).isEqualTo(1);
        broker.crash();
        assertThat(broker.connect().drain("orders")).containsExactly("next");
    }

    @Test
    void anyReplyMakesTheAcksBeforeItDurable() {
        client.call(new Request.Ping());

        broker.crash();

        assertThat(broker.connect().drain("orders")).isEmpty();
    }

    @Test
    void anAckThatNothingFollowsIsSyncedAfterTheHold() {
        broker.advanceMillis(SETTINGS.lingerMillis() - 1);
        assertThat(syncs).isZero();

        broker.advanceMillis(1);

        broker.crash();
        assertThat(broker.connect().drain("orders")).isEmpty();
    }

    @Test
    void aClockThatIsSetBackDoesNotLengthenTheHold() {
        Journal journal = broker.store().journal();

        journal.setTime(broker.nowMillis() - 60_000);
        journal.sealLingering(() -> {});
        broker.runUntilIdle();

        assertThat(syncs).isEqualTo(1);
    }
}

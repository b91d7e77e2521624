package dev.waypost.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.harness.TestBroker;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.checkpoint.Retention;
import dev.waypost.store.journal.Journal;
import dev.waypost.store.simulated.SimulatedDisk;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HeldBatchTest {
    private static final StoreSettings SETTINGS = StoreSettings.keeping(new Retention(0, 0));

    private final TestBroker broker = TestBroker.onEmptyDisk(SETTINGS, 0);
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
        client.tell(new Request.Settle(tag, false, Request.Verdict.ACK));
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
    void anyAnswerVouchesForTheAcksBeforeIt() {
        client.call(new Request.Ping());

        broker.crash();

        assertThat(broker.connect().drain("orders")).isEmpty();
    }

    @Test
    void anAckThatNothingFollowsIsSyncedAfterTheHold() {
        broker.advanceMillis(SETTINGS.holdMillis() - 1);
        assertThat(syncs).isZero();

        broker.advanceMillis(1);

        broker.crash();
        assertThat(broker.connect().drain("orders")).isEmpty();
    }

    @Test
    void aClockThatIsSetBackDoesNotLengthenTheHold() {
        Journal journal = broker.store().journal();

        journal.setTime(broker.nowMillis() - 60_000);
        journal.sealUnawaited();
        broker.settle();

        assertThat(syncs).isEqualTo(1);
    }
}

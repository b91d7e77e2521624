package dev.waypost.engine.feature.dedup;

import static dev.waypost.engine.harness.TestMessages.messageWithId;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Request.AckType;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.harness.EngineLimitsBuilder;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import org.junit.jupiter.api.Test;

class DeduplicatorTest {
    private static final FieldTable WINDOW = table("x-dedup-window", 1000);
    private static final FieldTable ROOM_FOR_ONE =
            table("x-dedup-window", 1000, "x-max-length", 1, "x-overflow", "reject-publish");

    private final SimulatedEngine broker = SimulatedEngine.started();
    private TestClient client = broker.connect();

    @Test
    void anIdPublishedFourTimesAcrossACrashAndARestartIsQueuedOnce() {
        client.declare("q", WINDOW);
        publish("a", "first");
        publish("a", "second");
        broker.crash();
        client = broker.connect();
        publish("a", "third");
        broker.restart();
        client = broker.connect();
        client.call(new Request.SelectConfirms());
        publish("a", "fourth");

        assertThat(client.take(Event.Confirmed.class)).hasSize(1);
        assertThat(client.drain("q")).containsExactly("first");
    }

    @Test
    void theHeaderOutranksTheMessageIdAndAMessageWithNeitherIsNoDuplicate() {
        client.declare("q", WINDOW);
        client.publish(messageWithId("a", "q", "first", table("x-deduplication-header", "h")));
        client.publish(messageWithId("b", "q", "repeat", table("x-deduplication-header", "h")));
        publish("a", "second");
        client.publish("q", "plain");
        client.publish("q", "plain");

        assertThat(client.drain("q")).containsExactly("first", "second", "plain", "plain");
    }

    @Test
    void theWindowRunsFromTheMessageThatWasQueued() {
        client.declare("q", WINDOW);
        publish("a", "first");
        broker.advanceMillis(999);
        publish("a", "repeat");
        broker.advanceMillis(2);
        publish("a", "second");
        broker.advanceMillis(500);
        publish("a", "repeat of second");

        assertThat(client.drain("q")).containsExactly("first", "second");
    }

    @Test
    void aDelayedMessageIsCheckedWhenItIsDue() {
        client.declare("q", WINDOW);
        client.publish(messageWithId("a", "q", "delayed", table("x-deliver-in", 5000)));
        client.publish(messageWithId("a", "q", "repeat", table("x-deliver-in", 5000)));
        publish("a", "at once");

        broker.advanceMillis(5001);

        assertThat(client.drain("q")).containsExactly("at once", "delayed");
    }

    @Test
    void inATransactionAnIdCountsFromTheCommit() {
        client.declare("q", WINDOW);
        client.call(new Request.SelectTransactions());
        publish("a", "undone");
        client.call(new Request.Rollback());
        publish("a", "kept");
        publish("a", "repeat");
        client.call(new Request.Commit());

        assertThat(client.drain("q")).containsExactly("kept");
    }

    @Test
    void retriesAndDeadLetterLoopsAreNotDuplicates() {
        client.declare("q", table("x-dedup-window", 1000, "x-delayed-retry-min", 10, "x-dead-letter-exchange", ""));
        publish("a", "m");

        client.settle(client.get("q").deliveryTag(), AckType.NACK_REQUEUE);
        broker.advanceMillis(11);
        client.settle(client.get("q").deliveryTag(), AckType.REJECT);

        assertThat(client.drain("q")).containsExactly("m");
    }

    @Test
    void aFullQueueConfirmsADuplicateAndDoesNotRememberWhatItRejects() {
        client.declare("q", ROOM_FOR_ONE);
        client.call(new Request.SelectConfirms());
        publish("a", "first");
        publish("a", "repeat");
        publish("b", "turned away");
        assertThat(client.take(Event.Nacked.class)).containsExactly(new Event.Nacked(3));
        assertThat(client.drain("q")).containsExactly("first");

        publish("b", "again");
        assertThat(client.drain("q")).containsExactly("again");
    }

    @Test
    void aDuplicateInATransactionNeedsNoRoom() {
        client.declare("q", ROOM_FOR_ONE);
        client.call(new Request.SelectTransactions());
        publish("a", "first");
        publish("a", "repeat within");
        assertThat(client.call(new Request.Commit())).isEqualTo(Event.DONE);
        publish("a", "later repeat");
        assertThat(client.call(new Request.Commit())).isEqualTo(Event.DONE);

        assertThat(client.drain("q")).containsExactly("first");
    }

    @Test
    void atTheLimitOfIdsOnlyANewIdIsRefusedUntilOthersExpire() {
        broker.restartWith(EngineLimitsBuilder.of(1 << 20, 1000, 100, 1000, 100, 2, 100));
        client = broker.connect();
        client.declare("q", WINDOW);
        publish("a", "a");
        publish("b", "b");
        publish("a", "repeat");

        assertThat(client.refusalOf(new Request.Publish(messageWithId("c", "q", "refused", table()), false)))
                .startsWith("406")
                .contains("max-dedup-ids");

        broker.advanceMillis(2000);
        client = broker.connect();
        publish("c", "c");
        assertThat(client.drain("q")).containsExactly("a", "b", "c");
    }

    private void publish(String id, String body) {
        client.publish(messageWithId(id, "q", body, table()));
    }
}

package dev.waypost.engine.feature.limit;

import static dev.waypost.engine.harness.TestMessages.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class MessageExpiryTest {
    private final SimulatedEngine broker = SimulatedEngine.started();

    @Test
    void aShortLivedMessageBehindALongLivedOneIsDeadLetteredOnTime() {
        TestClient client = broker.connect();
        client.declare("expired");
        client.declare("q", table("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "expired"));
        client.publish(expiring("long", 60_000));
        client.publish(expiring("short", 1000));

        broker.advanceMillis(999);
        assertThat(client.drain("expired")).isEmpty();
        broker.advanceMillis(1);
        assertThat(client.drain("expired")).containsExactly("short");
        assertThat(client.drain("q")).containsExactly("long");
    }

    @Test
    void theSmallerTimeToLiveWinsAlsoAfterACrash() {
        TestClient client = broker.connect();
        client.declare("q", table("x-message-ttl", 2000));
        client.publish(expiring("long", 60_000));
        client.publish(expiring("short", 1000));
        broker.crash();

        broker.advanceMillis(1000);
        assertThat(broker.connect().queuedCount("q")).isOne();
        broker.advanceMillis(1000);
        assertThat(broker.connect().queuedCount("q")).isZero();
    }

    @Test
    void watchingMorePriorityLevelsThanFitInMemoryGoesIdleAndStillExpiresThem() {
        TestClient client = broker.connect();
        client.declare(
                "ranked",
                FieldTable.EMPTY.with("x-max-priority", FieldValue.of(2)).with("x-message-ttl", FieldValue.of(1000)));
        int count = 6 * SimulatedEngine.TINY.residentEntries();
        for (int i = 0; i < count; i++) {
            client.publish(Message.of("", "ranked", MessageProperties.NONE.withPriority(i % 3), new byte[1]));
        }

        broker.restart();

        TestClient next = broker.connect();
        assertThat(next.queuedCount("ranked")).isEqualTo(count);
        broker.advance(Duration.ofSeconds(1));
        assertThat(next.queuedCount("ranked")).isZero();
    }

    private static Message expiring(String body, long millis) {
        return Message.of(
                "",
                "q",
                MessageProperties.NONE.with(MessageProperty.EXPIRATION, Long.toString(millis)),
                body.getBytes(UTF_8));
    }
}

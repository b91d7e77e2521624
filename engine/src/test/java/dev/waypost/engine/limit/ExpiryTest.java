package dev.waypost.engine.limit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.field.FieldValue;
import dev.waypost.engine.harness.TestBroker;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Properties;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ExpiryTest {
    private final TestBroker broker = TestBroker.started();

    @Test
    void watchingMoreLanesThanFitInMemoryComesToRestAndStillExpiresThem() {
        TestClient client = broker.connect();
        client.declare(
                "ranked",
                FieldTable.EMPTY.with("x-max-priority", FieldValue.of(2)).with("x-message-ttl", FieldValue.of(1000)));
        int count = 6 * TestBroker.TINY.residentEntries();
        for (int i = 0; i < count; i++) {
            client.publish(Message.of("", "ranked", Properties.NONE.withPriority(i % 3), new byte[1]));
        }

        broker.restart();

        TestClient next = broker.connect();
        assertThat(next.queuedCount("ranked")).isEqualTo(count);
        broker.advance(Duration.ofSeconds(1));
        assertThat(next.queuedCount("ranked")).isZero();
    }
}

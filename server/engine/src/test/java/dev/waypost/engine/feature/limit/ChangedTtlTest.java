package dev.waypost.engine.feature.limit;

import static dev.waypost.engine.harness.TestMessages.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.access.NamePattern;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChangedTtlTest {
    private final SimulatedEngine broker = SimulatedEngine.started();
    private TestClient client = broker.connect();

    @BeforeEach
    void declareUnderATtlOfOneSecond() {
        client.declare("q", table("x-delayed-retry-min", 5000));
        setTtl(1000);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void removingTheTtlSavesWhatIsQueuedInOrder(boolean crashes) {
        List<String> bodies = IntStream.range(0, 200).mapToObj(i -> "m" + i).toList();
        bodies.forEach(body -> client.publish("q", body));
        removeTtl();
        crashIf(crashes);

        broker.advanceMillis(60_000);

        assertThat(client.drain("q")).isEqualTo(bodies);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRaisedTtlCountsFromWhenEachMessageEntered(boolean crashes) {
        client.publish("q", "first");
        broker.advanceMillis(500);
        client.publish("q", "second");
        setTtl(3000);
        crashIf(crashes);

        assertThat(countAfter(2499)).isEqualTo(2);
        assertThat(countAfter(1)).isOne();
        assertThat(countAfter(500)).isZero();
    }

    @Test
    void aShorterTtlCountsForNewMessagesOnly() {
        client.publish("q", "old");
        setTtl(100);
        client.publish("q", "new");

        assertThat(countAfter(100)).isOne();
        assertThat(countAfter(899)).isOne();
        assertThat(countAfter(1)).isZero();
    }

    @Test
    void aTtlThatIsSetAgainDoesNotReachWhatWasSaved() {
        client.publish("q", "saved");
        removeTtl();
        broker.advanceMillis(1);
        setTtl(2000);
        broker.restart();
        client = broker.connect();
        client.publish("q", "new");

        assertThat(countAfter(2000)).isOne();
        assertThat(client.drain("q")).containsExactly("saved");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMessagesOwnExpirationHoldsOnTimeBehindOneThatIsSaved(boolean crashes) {
        client.publish("q", "saved");
        client.publish(expiring("equal", 1000));
        client.publish(expiring("longer", 4000));
        removeTtl();
        client.publish(expiring("later", 6000));
        crashIf(crashes);

        assertThat(countAfter(999)).isEqualTo(4);
        assertThat(countAfter(1)).isEqualTo(3);
        assertThat(countAfter(2999)).isEqualTo(3);
        assertThat(countAfter(1)).isEqualTo(2);
        assertThat(countAfter(2000)).isOne();
        assertThat(client.drain("q")).containsExactly("saved");
    }

    @Test
    void messagesThatAreUnackedRetryingOrBehindAKeyAreSavedToo() {
        FieldTable keyed = table("x-order-key", "k");
        client.publish("q", "retrying", keyed);
        client.publish("q", "blocked", keyed);
        client.publish("q", "out");
        client.settle(client.get("q").deliveryTag(), Request.AckType.NACK_REQUEUE);
        assertThat(client.textOf(client.get("q"))).isEqualTo("out");
        removeTtl();

        broker.advanceMillis(10_000);
        client.disconnect();
        broker.advanceMillis(10_000);

        assertThat(broker.connect().drain("q")).containsExactlyInAnyOrder("retrying", "blocked", "out");
    }

    @Test
    void aRetryingMessageExpiresAtTheRaisedTime() {
        client.publish("q", "retrying");
        client.settle(client.get("q").deliveryTag(), Request.AckType.NACK_REQUEUE);
        setTtl(3000);

        assertThat(countAfter(2999)).isOne();
        assertThat(countAfter(1)).isZero();
    }

    @Test
    void theQueuesOwnArgumentHoldsOnceThePolicyHasGone() {
        client.declare("q2", table("x-message-ttl", 2000));
        client.publish("q2", "m");
        removeTtl();

        broker.advanceMillis(1999);
        assertThat(client.queuedCount("q2")).isOne();
        broker.advanceMillis(1);
        assertThat(client.queuedCount("q2")).isZero();
    }

    private long countAfter(long millis) {
        broker.advanceMillis(millis);
        return client.queuedCount("q");
    }

    private void crashIf(boolean crashes) {
        if (crashes) {
            broker.crash();
            client = broker.connect();
        }
    }

    private void setTtl(long millis) {
        Policy policy = new Policy(
                SimulatedEngine.HOST,
                "ttl",
                NamePattern.of("pattern", "^q"),
                "queues",
                0,
                table("message-ttl", millis));
        broker.ask(admin -> admin.policies().save(policy));
    }

    private void removeTtl() {
        broker.ask(admin -> admin.policies().delete(SimulatedEngine.HOST, "ttl"));
    }

    private static Message expiring(String body, long millis) {
        return Message.of(
                "",
                "q",
                MessageProperties.NONE.with(MessageProperty.EXPIRATION, Long.toString(millis)),
                body.getBytes(UTF_8));
    }
}

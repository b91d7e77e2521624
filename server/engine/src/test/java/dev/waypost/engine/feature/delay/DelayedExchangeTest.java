package dev.waypost.engine.feature.delay;

import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.view.Alarm;
import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.engine.harness.EngineLimitsBuilder;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.harness.TestMessages;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DelayedExchangeTest {
    private final SimulatedEngine broker = SimulatedEngine.started();
    private TestClient client = broker.connect();

    @BeforeEach
    void declare() {
        client.declareExchange("later", ExchangeType.DELAYED, table("x-delayed-type", "fanout"));
        client.declare("q");
        client.bind("later", "q", "", FieldTable.EMPTY);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMessageWaitsAtADelayedExchangeThatABindingLeadsToAndReachesOtherQueuesAtOnce(boolean inTransaction) {
        bindFanoutToLater();
        client.declare("now");
        client.bind("amq.fanout", "now", "", FieldTable.EMPTY);
        if (inTransaction) {
            client.call(new Request.SelectTransactions());
        }
        client.publish(TestMessages.message("amq.fanout", "", "m", table("x-delay", 100)));
        if (inTransaction) {
            client.call(new Request.Commit());
        }
        broker.crash();
        client = broker.connect();

        assertThat(client.drain("now")).containsExactly("m");
        assertArrivesAfter(100);
        assertThat(client.queuedCount("now")).isZero();
        assertThat(client.get("q").message().exchange()).isEqualTo("amq.fanout");
    }

    @Test
    void aMandatoryMessageWaitsAtAnAlternateExchange() {
        client.declareExchange("front", ExchangeType.DIRECT, table("alternate-exchange", "later"));

        client.call(
                new Request.Publish(TestMessages.message("front", "", "m", table("x-delay", 100)), true),
                Event.Done.class);

        assertThat(client.take(Event.Returned.class)).isEmpty();
        assertArrivesAfter(100);
    }

    @Test
    void aMessageThatFallsDueWaitsAgainAtADelayedExchange() {
        bindFanoutToLater();
        client.publish(TestMessages.message("amq.fanout", "", "m", table("x-delay", 100, "x-deliver-in", 10)));

        broker.advanceMillis(11);

        assertArrivesAfter(100);
    }

    @Test
    void aCommittedMessageWaitsThereWithItsBody() {
        bindFanoutToLater();
        client.declare("checks");
        client.publish(TestMessages.message(
                "amq.fanout", "", "m", table("x-delay", 100, "x-prepare", "t", "x-prepare-check", "checks")));

        client.control("commit", table("x-prepare", "t"));

        assertArrivesAfter(100);
        assertThat(client.drain("q")).containsExactly("m");
    }

    @Test
    void aDueMessageWaitsWhileTheDedupIdLimitIsReached() {
        broker.restartWith(EngineLimitsBuilder.of(1 << 20, 100, 100, 1_000_000, 100, 1, 100));
        client = broker.connect();
        client.declare("once", table("x-dedup-window", 500));
        client.publish("once", "due", table("x-deduplication-header", "a", "x-deliver-in", 10));
        client.publish("once", "first", table("x-deduplication-header", "b"));

        broker.advanceMillis(11);
        assertThat(client.drain("once")).containsExactly("first");
        assertThat(broker.<List<Alarm>>ask(admin -> admin.alarms().all()))
                .map(Alarm::kind)
                .contains(AlarmKind.UNROUTABLE_DUE_MESSAGE);
        broker.advanceMillis(700);
        broker.advanceMillis(400);

        assertThat(client.drain("once")).containsExactly("due");
    }

    private void bindFanoutToLater() {
        client.call(new Request.Bind(
                new Binding("amq.fanout", BindingDestination.exchange("later"), "", FieldTable.EMPTY)));
    }

    private void assertArrivesAfter(long millis) {
        broker.advanceMillis(millis);
        assertThat(client.queuedCount("q")).isZero();
        broker.advanceMillis(1);
        assertThat(client.queuedCount("q")).isOne();
    }
}

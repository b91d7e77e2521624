package dev.waypost.engine.publish;

import static dev.waypost.engine.harness.TestMessages.message;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.ConnectionOrigin;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Request.AckType;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ControlCommandsTest {
    private final SimulatedEngine broker = SimulatedEngine.started();
    private final TestClient worker = broker.connect();
    private final TestClient other = broker.connect();
    private Event.Delivered delivery;

    @BeforeEach
    void deliverWithAReceipt() {
        worker.declare("q", table("x-delayed-retry-min", 100, "x-delivery-limit", 1, "x-consumer-timeout", 10_000));
        worker.publish("q", "m");
        worker.call(new Request.SetPrefetch(1, false));
        worker.consume("q", table("x-receipts", true));
        delivery = worker.receive("m");
    }

    @ParameterizedTest
    @CsvSource({"x-deliver-in, 5000, 5001", "x-deliver-at, 1700000005000, 5000", "x-error, untimed, 101"})
    void retryComesBackAtItsOwnTimeOrElseAtTheQueues(String header, String value, long dueInMillis) {
        other.control("retry", receipt().with(header, value));

        broker.advanceMillis(dueInMillis - 1);
        assertThat(worker.received()).isEmpty();
        broker.advanceMillis(1);
        assertThat(worker.receive("m").message().headers().get("x-delivery-count"))
                .isEqualTo(FieldValue.of(1));
    }

    @Test
    void onlyRetriesThatCountReachTheLimit() {
        for (boolean counts : List.of(false, false, true, false)) {
            worker.control("retry", receipt().with("x-deliver-in", "0").with("x-counts", FieldValue.of(counts)));
            delivery = worker.receive("m");
        }

        worker.control("retry", receipt().with("x-error", "last straw"));

        assertThat(other.get("q.dead").message().headers().text("x-error")).isEqualTo("last straw");
    }

    @Test
    void deadSettlesTheDeliveryAsIfAtItsLimit() {
        worker.publish("q", "next");

        other.control("dead", receipt().with("x-error", "no such account"));

        assertThat(worker.received()).containsExactly("next");
        FieldTable headers = other.get("q.dead").message().headers();
        assertThat(headers.text("x-error")).isEqualTo("no such account");
        assertThat(headers.text("x-first-death-reason")).isEqualTo("delivery_limit");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDeadMessageHoldsItsKeyIfAskedAndIsRedrivenAheadOfIt(boolean afterARestart) {
        worker.declare("keyed");
        Stream.of("grant", "revoke").forEach(body -> worker.publish("keyed", body, table("x-order-key", "k")));
        other.call(new Request.SelectConfirms());
        other.consume("keyed", table("x-receipts", true));
        other.control("dead", receiptOf(other.receive("grant")).with("x-hold-key", FieldValue.of(true)));
        assertThat(other.received()).isEmpty();
        other.disconnect();
        if (afterARestart) {
            broker.restart();
        }
        TestClient inspector = inspector();
        assertThat(inspector.call(new Request.Get("keyed", true))).isInstanceOf(Event.NothingToGet.class);

        inspector.control("redrive", receiptOf(inspector.get("keyed.dead")));

        assertThat(inspector.drain("keyed")).containsExactly("grant", "revoke");
        inspector.disconnect();
        assertThat(broker.connect().queuedCount("keyed.dead")).isZero();
    }

    @Test
    void anInspectorSeesEveryDeadLetterOfAKey() {
        worker.declare("keyed");
        other.consume("keyed", table("x-receipts", true));
        for (String body : List.of("v1", "v2")) {
            worker.publish("keyed", body, table("x-order-key", "k"));
            other.control("dead", receiptOf(other.receive(body)));
        }
        TestClient inspector = inspector();

        assertThat(Stream.generate(() -> inspector.get("keyed.dead")).limit(2).map(inspector::textOf))
                .containsExactly("v1", "v2");
    }

    @Test
    void routeIsConfirmedIfSomeQueueWouldTakeTheMessageAndSendsNothing() {
        other.call(new Request.SelectConfirms());
        other.declare("empty");

        other.control("route", table("x-exchange", "", "x-routing-key", "empty"));
        assertThat(other.take(Event.Confirmed.class)).hasSize(1);
        other.control("route", table("x-exchange", "", "x-routing-key", "nowhere"));
        assertThat(other.take(Event.Nacked.class)).hasSize(1);

        assertThat(other.queuedCount("empty")).isZero();
    }

    private TestClient inspector() {
        ConnectionOrigin socket = new ConnectionOrigin(
                "AMQP 0-9-1",
                "127.0.0.1",
                1,
                "127.0.0.1",
                2,
                false,
                "PLAIN",
                0,
                table(ConnectionOrigin.INSPECTOR, true));
        return broker.connect(new Request.Connect("guest", SimulatedEngine.HOST, true, socket, true));
    }

    private static FieldTable receiptOf(Event.WithMessage delivery) {
        return table("x-receipt", delivery.message().headers().text("x-receipt"));
    }

    @Test
    void touchRestartsTheConsumerTimeout() {
        broker.advanceMillis(9000);
        other.control("touch", receipt());

        broker.advanceMillis(9999);
        assertThat(worker.take(Event.ConsumerCancelled.class)).isEmpty();
        broker.advanceMillis(2);
        assertThat(worker.take(Event.ConsumerCancelled.class)).hasSize(1);
    }

    @Test
    void aStaleReceiptLeavesTheNextDeliveryAlone() {
        worker.call(new Request.Recover());
        worker.receive("m");

        other.control("dead", receipt());
        other.control("dead", table("x-receipt", "never issued"));

        worker.disconnect();
        assertThat(other.drain("q")).containsExactly("m");
    }

    @Test
    void aReceiptFromBeforeARestartIsStale() {
        broker.restart();
        TestClient next = broker.connect();
        next.consume("q", table("x-receipts", true));

        next.control("dead", receipt());

        next.call(new Request.CloseChannel());
        assertThat(broker.connect().drain("q")).containsExactly("m");
    }

    @Test
    void anAckAfterARetryIsHarmless() {
        worker.control("retry", receipt());
        worker.settle(delivery.deliveryTag(), AckType.ACK);

        broker.advanceMillis(101);

        assertThat(worker.received()).containsExactly("m");
    }

    @Test
    void aConfirmedRetrySurvivesACrash() {
        other.call(new Request.SelectConfirms());
        other.control("retry", receipt().with("x-deliver-in", "5000"));
        assertThat(other.take(Event.Confirmed.class)).hasSize(1);

        broker.crash();

        TestClient next = broker.connect();
        next.consume("q");
        broker.advanceMillis(5000);
        assertThat(next.received()).isEmpty();
        broker.advanceMillis(1);
        assertThat(next.received()).containsExactly("m");
    }

    @Test
    void inATransactionAVerdictWaitsForTheCommit() {
        other.declare("q.dead");
        other.call(new Request.SelectTransactions());
        other.control("dead", receipt());
        assertThat(other.drain("q.dead")).isEmpty();

        other.call(new Request.Commit());

        assertThat(other.drain("q.dead")).containsExactly("m");
    }

    @Test
    void aTransactionThatRetriesByReceiptAndThenAcksStillRetries() {
        worker.call(new Request.SelectTransactions());
        worker.control("retry", receipt());
        worker.settle(delivery.deliveryTag(), AckType.ACK);
        worker.call(new Request.Commit());

        broker.advanceMillis(101);

        assertThat(worker.received()).containsExactly("m");
    }

    @ParameterizedTest
    @CsvSource({"retry, x-receipt", "dead, x-receipt", "touch, x-receipt", "cancel, x-message-id", "undo, undo"})
    void aMissingHeaderOrAnUnknownActionIsRefusedByName(String action, String name) {
        assertThat(other.refusalOf(new Request.Publish(message("waypost.control", action, "", table()), false)))
                .startsWith("406")
                .contains("'" + name + "'");
    }

    private FieldTable receipt() {
        return table("x-receipt", delivery.message().headers().get("x-receipt"));
    }
}

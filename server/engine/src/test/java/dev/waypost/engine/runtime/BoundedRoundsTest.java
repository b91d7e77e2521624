package dev.waypost.engine.runtime;

import static dev.waypost.engine.harness.TestMessages.message;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.view.ListedMessage;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.checkpoint.Retention;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Work is measured in bytes of journal here, so the tests hold on any machine. */
class BoundedRoundsTest {
    /** The budget of a round, and the turn and the slice by which it may be passed. */
    private static final long ROUND_BYTES = 1 << 20;

    private final SimulatedEngine broker =
            SimulatedEngine.onEmptyDisk(StoreSettings.withRetention(new Retention(0, 0)), 0);
    private TestClient client;

    @BeforeEach
    void start() {
        broker.start();
        client = broker.connect();
    }

    @Test
    void aBurstToAWideFanOutTakesManyRoundsAndAnotherHostIsServedMeanwhile() {
        TestClient bystander = broker.connectTo("other");
        bystander.declare("q");
        bystander.consume("q");
        declareFanOut(1000);
        long start = endAddress();

        client.send(Collections.nCopies(1000, publishing("amq.fanout", "", table())));
        bystander.send(List.of(publishing("", "q", table())));
        while (bystander.take(Event.Delivered.class).isEmpty()) {
            assertThat(broker.step()).isTrue();
        }
        long whenServed = endAddress() - start;

        assertThat(client.queuedCount("q999")).isEqualTo(1000);
        assertThat(whenServed).isLessThan((endAddress() - start) / 2);
        assertThat(broker.takeLargestRoundBytes()).isLessThan(ROUND_BYTES);
    }

    @Test
    void aClientsManySmallSubmissionsDoNotEachWaitForAnothersLongTurn() {
        TestClient bystander = broker.connectTo("other");
        bystander.declare("q");
        bystander.consume("q");
        declareFanOut(1000);
        broker.nanoClock().setBusy(false);
        long start = endAddress();

        client.send(Collections.nCopies(1000, publishing("amq.fanout", "", table())));
        IntStream.range(0, 200).forEach(i -> bystander.send(List.of(publishing("", "q", table()))));
        for (int delivered = 0;
                delivered < 200;
                delivered += bystander.take(Event.Delivered.class).size()) {
            assertThat(broker.step()).isTrue();
        }
        long whenServed = endAddress() - start;
        broker.runUntilIdle();

        assertThat(whenServed).isLessThan((endAddress() - start) / 2);
    }

    @Test
    void oneKeyManyTimesInCcIsRoutedOnce() {
        client.declare("q");
        client.send(requests(
                3000,
                i -> new Request.Bind(new Binding("amq.direct", BindingDestination.queue("q"), "k", table("n", i)))));

        client.publish(message("amq.direct", "k", "once", table("CC", Collections.nCopies(20_000, "k"))));

        assertThat(client.drain("q")).containsExactly("once");
    }

    @Test
    void aMessageThatWouldTakeTooLongToRouteIsRefused() {
        client.declare("q");
        client.send(requests(
                729,
                i -> new Request.Bind(new Binding(
                        "amq.topic",
                        BindingDestination.queue("q"),
                        "#." + i % 9 + ".#." + i / 9 % 9 + ".#." + i / 81 % 9 + ".#",
                        table()))));
        List<String> keys = IntStream.range(0, 500)
                .mapToObj(i -> "1.2.3.4.5.6.7.8.9.".repeat(13) + i)
                .toList();

        assertThat(client.refusalOf(publishing("amq.topic", "k", table("CC", keys))))
                .startsWith("406")
                .contains("steps");
        assertThat(broker.connect().queuedCount("q")).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"ack", "requeue", "disconnect"})
    void manyDeliveriesAreSettledOverSeveralRounds(String how) {
        client.declare("q");
        client.send(Collections.nCopies(80_000, publishing("", "q", table())));
        TestClient holder = broker.connect();
        holder.consume("q");
        holder.call(new Request.Cancel("q"));
        assertThat(client.queuedCount("q")).isZero();

        switch (how) {
            case "ack" -> holder.call(new Request.Settle(0, true, Request.AckType.ACK));
            case "requeue" -> holder.call(new Request.Settle(0, true, Request.AckType.NACK_REQUEUE));
            default -> holder.disconnect();
        }

        assertThat(broker.takeLargestRoundBytes()).isLessThan(ROUND_BYTES);
        broker.crash();
        assertThat(broker.connect().queuedCount("q")).isEqualTo(how.equals("ack") ? 0 : 80_000);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPurgeFreesManyKeysOverSeveralRoundsAndARestartGoesOn(boolean crashes) {
        int keys = 50_000;
        client.declare("q");
        long emptyBytes = stateBytes();
        client.send(requests(2 * keys, i -> publishing("", "q", table("x-order-key", "k" + i % keys))));
        TestClient holder = broker.connect();
        holder.consume("q");
        holder.disconnect();
        assertThat(stateBytes()).isGreaterThan(emptyBytes + 100L * keys);

        client.send(List.of(new Request.PurgeQueue("q")));
        if (crashes) {
            stopAfter(ROUND_BYTES / 4);
        }
        broker.runUntilIdle();

        assertThat(stateBytes()).isEqualTo(emptyBytes);
        if (!crashes) {
            assertThat(broker.takeLargestRoundBytes()).isLessThan(ROUND_BYTES);
        }
        TestClient later = broker.connect();
        later.publish("q", "new", table("x-order-key", "k" + (keys - 1)));
        assertThat(later.drain("q")).containsExactly("new");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aQueuesManyBindingsGoOverSeveralRoundsAndARestartGoesOn(boolean crashes) {
        long emptyBytes = stateBytes();
        client.declare("q");
        client.send(requests(
                20_000,
                i -> new Request.Bind(
                        new Binding("amq.direct", BindingDestination.queue("q"), "k".repeat(100) + i, table()))));
        broker.runUntilIdle();

        client.send(List.of(new Request.DeleteQueue("q", false, false)));
        if (crashes) {
            stopAfter(ROUND_BYTES / 4);
        }
        broker.runUntilIdle();

        assertThat(stateBytes()).isEqualTo(emptyBytes);
        if (!crashes) {
            assertThat(broker.takeLargestRoundBytes()).isLessThan(ROUND_BYTES);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void manyQueuesGoOverSeveralRoundsWithTheirHostOrTheirConnection(boolean withHost) {
        TestClient owner = broker.connectTo("other");
        owner.send(requests(
                10_000,
                i -> new Request.DeclareQueue(new QueueDeclaration("q".repeat(200) + i, false, true, false, table()))));
        broker.runUntilIdle();

        if (withHost) {
            broker.ask(admin -> admin.hosts().delete("other"));
        } else {
            owner.disconnect();
        }

        assertThat(broker.<Integer>ask(admin -> admin.messages().queues().count()))
                .isZero();
        assertThat(broker.takeLargestRoundBytes()).isLessThan(ROUND_BYTES);
    }

    @Test
    void longListsForOperatorsAreWholeThoughTheyTakeSeveralTurns() {
        declareFanOut(10_000);
        client.send(requests(
                10_000,
                i -> new Request.DeclareExchange(
                        new ExchangeDeclaration("x" + i, ExchangeType.DIRECT, true, false, false, table()))));
        client.publish(message("amq.fanout", "", "to all", table()));

        List<ListedMessage> ready = new ArrayList<>();
        broker.ask(admin -> admin.messages().listHost(SimulatedEngine.HOST, Set.of(ListedMessage.Status.READY)))
                .get()
                .forEach(ready::add);

        assertThat(ready).hasSize(10_000);
        assertThat(broker.ask(admin -> admin.views().exchanges(SimulatedEngine.HOST))
                        .get())
                .hasSize(10_000 + ExchangeDeclaration.STANDARD.size());
    }

    @Test
    void anExceptionInAnOperatorsRequestFailsOnlyThatRequest() {
        client.declare("q");

        assertThatThrownBy(() -> broker.ask(admin -> List.of().get(0))).isInstanceOf(Refusal.class);

        client.publish("q", "still running");
        assertThat(client.drain("q")).containsExactly("still running");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anExceptionInALaterTurnOfAnOperatorsRequestFailsOnlyThatRequest(boolean atTheEnd) {
        client.declare("q");

        assertThatThrownBy(() -> broker.ask(admin -> {
                    admin.messages().jobs().runLater(SimulatedEngine.HOST, () -> !atTheEnd && fail());
                    admin.messages().jobs().whenEnded(() -> {
                        if (atTheEnd) {
                            fail();
                        }
                    });
                    return "done";
                }))
                .isInstanceOf(Refusal.class);

        client.publish("q", "still running");
        assertThat(client.drain("q")).containsExactly("still running");
    }

    private static boolean fail() {
        throw new IllegalStateException("a bug");
    }

    /** Stops in the middle of the work, once it has recorded so much, and starts again. */
    private void stopAfter(long bytes) {
        long end = endAddress() + bytes;
        while (endAddress() < end) {
            assertThat(broker.step()).isTrue();
        }
        broker.restart();
    }

    private void declareFanOut(int queues) {
        client.send(requests(
                queues, i -> new Request.DeclareQueue(new QueueDeclaration("q" + i, true, false, false, table()))));
        client.send(requests(
                queues,
                i -> new Request.Bind(new Binding("amq.fanout", BindingDestination.queue("q" + i), "", table()))));
        broker.runUntilIdle();
    }

    private long endAddress() {
        return broker.store().journal().endAddress();
    }

    private long stateBytes() {
        return broker.ask(admin -> admin.hosts().memory().usedBytes());
    }

    private static List<Request> requests(int count, IntFunction<Request> request) {
        return IntStream.range(0, count).mapToObj(request).toList();
    }

    private static Request publishing(String exchange, String key, FieldTable headers) {
        return new Request.Publish(message(exchange, key, "ten bytes.", headers), false);
    }
}

package dev.waypost.engine.api.argument;

import static dev.waypost.engine.harness.TestMessages.message;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class UnsupportedArgumentsTest {
    private final SimulatedEngine broker = SimulatedEngine.started();
    private final TestClient client = broker.connect();

    private static final FieldTable DEDUPLICATING = table("x-message-deduplication", true);

    @ParameterizedTest
    @MethodSource
    void whatAnotherBrokerWouldActOnIsRefusedByName(Unsupported unsupported) {
        client.declare("existing");
        client.declareExchange("existing", ExchangeType.HEADERS, table("x-match", "any"));

        assertThat(client.refusalOf(unsupported.request())).startsWith("406").contains("'" + unsupported.name() + "'");
    }

    static Stream<Unsupported> whatAnotherBrokerWouldActOnIsRefusedByName() {
        return Stream.of(
                new Unsupported("x-message-deduplication", queue("new", DEDUPLICATING)),
                new Unsupported("x-message-deduplication", queue("existing", DEDUPLICATING)),
                new Unsupported("x-message-deduplication", exchange("new", DEDUPLICATING)),
                new Unsupported("x-message-deduplication", exchange("existing", DEDUPLICATING)),
                new Unsupported("x-cache-size", queue("new", table("x-dedup-window", 5, "x-cache-size", 5))),
                new Unsupported("x-max-age", queue("new", table("x-max-age", "7D"))),
                new Unsupported("x-delayed-exchange", exchange("existing", table("x-delayed-exchange", true))),
                new Unsupported(
                        "x-stream-offset",
                        new Request.Consume("existing", "", false, false, table("x-stream-offset", "first"))),
                new Unsupported(
                        "x-match",
                        new Request.Bind(
                                new Binding("existing", BindingDestination.queue("existing"), "", table("a", 1)))));
    }

    @Test
    void whatChangesNoOutcomeIsAccepted() {
        client.declare(
                "q",
                table(
                        "x-message-deduplication",
                        false,
                        "x-cache-size",
                        5,
                        "x-queue-version",
                        2,
                        "x-queue-mode",
                        "lazy",
                        "x-queue-leader-locator",
                        "balanced",
                        "x-ha-policy",
                        "all",
                        "owner",
                        "billing"));
        client.consume("q", table("x-cancel-on-ha-failover", true));

        client.publish("q", "m");

        assertThat(client.received()).containsExactly("m");
    }

    @Test
    void aStoredQueueWithAnArgumentThatIsNowRefusedStillOpens() {
        broker.ask(admin -> admin.messages()
                .queues()
                .declare(SimulatedEngine.HOST, new QueueDeclaration("q", true, false, false, DEDUPLICATING)));
        client.publish("q", "m");

        broker.crash();

        assertThat(broker.connect().drain("q")).containsExactly("m");
    }

    @ParameterizedTest
    @CsvSource({"alternate-exchange, amq.fanout, 1", "x-alternate-exchange, amq.fanout, 1", "alternate-exchange, '', 0"
    })
    void anAlternateHasTwoNamesAndTheNamelessOneRoutesNothing(String argument, String alternate, int routed) {
        client.declare("q");
        client.bind("amq.fanout", "q", "", table());
        client.declareExchange("first", ExchangeType.DIRECT, table(argument, alternate));

        client.call(new Request.Publish(message("first", "q", "m", table()), true));

        assertThat(client.drain("q")).hasSize(routed);
        assertThat(client.take(Event.Returned.class)).hasSize(1 - routed);
    }

    @Test
    void lavinMqsDelayedExchangeDelays() {
        client.declare("q");
        client.declareExchange("later", ExchangeType.FANOUT, table("x-delayed-exchange", true));
        client.bind("later", "q", "", table());

        client.publish(message("later", "", "m", table("x-delay", 100)));
        assertThat(client.drain("q")).isEmpty();
        broker.advanceMillis(101);

        assertThat(client.drain("q")).containsExactly("m");
    }

    @Test
    void lavinMqsHashOnKeepsEachValueOfAHeaderInOneQueue() {
        client.declareExchange("hash", ExchangeType.CONSISTENT_HASH, table("x-hash-on", "customer"));
        for (String queue : List.of("a", "b")) {
            client.declare(queue);
            client.bind("hash", queue, "1", table());
        }

        IntStream.range(0, 20).forEach(i -> client.publish(message("hash", "key" + i, "m", table("customer", "c"))));

        assertThat(List.of(client.queuedCount("a"), client.queuedCount("b"))).containsExactlyInAnyOrder(0L, 20L);
    }

    private static Request queue(String name, FieldTable arguments) {
        return new Request.DeclareQueue(new QueueDeclaration(name, true, false, false, arguments));
    }

    private static Request exchange(String name, FieldTable arguments) {
        return new Request.DeclareExchange(
                new ExchangeDeclaration(name, ExchangeType.HEADERS, true, false, false, arguments));
    }

    record Unsupported(String name, Request request) {}
}

package dev.waypost.engine.declare;

import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.TopologyLimits;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.harness.EngineLimitsBuilder;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TopologyLimitsTest {
    private final SimulatedEngine broker = SimulatedEngine.started();
    private TestClient client;

    @BeforeEach
    void allowTwoOfEach() {
        broker.restartWith(new EngineLimitsBuilder()
                .topology(new TopologyLimits(2, 2, 2, 2))
                .build());
        client = broker.connect();
        client.declare("q");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anExchangeBeyondTheLimitIsRefusedUntilOneGoes(boolean restarts) {
        List.of("a", "b", "a").forEach(name -> client.call(exchange(name), Event.Done.class));
        restartIf(restarts);

        assertThat(broker.connect().refusalOf(exchange("c")))
                .isEqualTo("406 cannot declare exchange 'c' in vhost '/': max-exchanges 2 is reached");
        client.call(new Request.DeleteExchange("a", false), Event.Done.class);
        client.call(exchange("c"), Event.Done.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBindingBeyondTheLimitIsRefusedUntilOneGoes(boolean restarts) {
        client.declare("other");
        List.of("q", "other", "q").forEach(queue -> client.call(binding(queue, "k"), Event.Done.class));
        restartIf(restarts);

        assertThat(broker.connect().refusalOf(binding("q", "more")))
                .isEqualTo("406 cannot bind to exchange 'amq.direct' in vhost '/': max-bindings 2 is reached");
        client.call(new Request.DeleteQueue("other", false, false));
        client.call(binding("q", "more"), Event.Done.class);
    }

    @Test
    void aDeletedHostGivesItsExchangesAndBindingsBack() {
        List.of("a", "b").forEach(name -> client.call(exchange(name), Event.Done.class));
        client.call(
                new Request.Bind(new Binding("a", BindingDestination.exchange("b"), "1", table())), Event.Done.class);
        client.call(
                new Request.Bind(new Binding("a", BindingDestination.exchange("b"), "2", table())), Event.Done.class);

        broker.ask(admin -> admin.hosts().delete(SimulatedEngine.HOST));
        broker.restart();

        client = broker.connect();
        client.declare("q");
        List.of("c", "d").forEach(name -> client.call(exchange(name), Event.Done.class));
        List.of("1", "2").forEach(key -> client.call(binding("q", key), Event.Done.class));
        assertThat(client.refusalOf(exchange("e"))).contains("max-exchanges");
    }

    @Test
    void aConsumerBeyondTheLimitIsRefusedUntilOneGoesInWhicheverWay() {
        List<Consumer<TestClient>> ways = List.of(
                leaver -> leaver.call(new Request.Cancel("other")),
                TestClient::loseConnection,
                leaver -> client.call(new Request.DeleteQueue("other", false, false)));
        client.consume("q");

        for (Consumer<TestClient> leave : ways) {
            TestClient leaver = broker.connect();
            leaver.declare("other");
            leaver.consume("other");
            assertThat(broker.connect().refusalOf(new Request.Consume("q", "", false, false, table())))
                    .isEqualTo("406 cannot consume from queue 'q' in vhost '/': max-consumers 2 is reached");
            leave.accept(leaver);
        }
        broker.connect().consume("q");
    }

    private void restartIf(boolean restarts) {
        if (restarts) {
            broker.restart();
            client = broker.connect();
        }
    }

    private static Request exchange(String name) {
        return new Request.DeclareExchange(
                new ExchangeDeclaration(name, ExchangeType.DIRECT, true, false, false, table()));
    }

    private static Request binding(String queue, String key) {
        return new Request.Bind(new Binding("amq.direct", BindingDestination.queue(queue), key, table()));
    }
}

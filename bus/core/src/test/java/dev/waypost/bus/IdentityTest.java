package dev.waypost.bus;

import static dev.waypost.bus.BusFixture.await;
import static dev.waypost.bus.BusFixture.collect;
import static dev.waypost.bus.BusFixture.next;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.bus.internal.input.LogSafe;
import dev.waypost.junit.WaypostExtension;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class IdentityTest {
    @RegisterExtension
    static final WaypostExtension WAYPOST = WaypostExtension.create();

    @RegisterExtension
    final BusFixture fixture = new BusFixture(WAYPOST::amqpUri);

    @ParameterizedTest
    @EnumSource
    void anIdCountsOnceOnEachTopic(DatabaseServer server) throws Exception {
        var bus = fixture.bus(fixture.database(server));
        var received = collect(bus, "order.*", "billing");

        for (String step : List.of("created", "paid", "paid", "created", "shipped")) {
            bus.publish(Message.of("order." + step, step).id("7").key("7"));
        }

        assertThat(List.of(next(received), next(received), next(received)))
                .containsExactly("created", "paid", "shipped");
    }

    @Test
    void aFailureStaysListedWhenItsIdIsHandledOnAnotherTopic() {
        var bus = fixture.bus(fixture.database(DatabaseServer.POSTGRESQL));
        var events = BusFixture.events(bus);
        bus.subscribe("order.*", "billing", Integer.class, it -> {});

        bus.publish(Message.of("order.created", "no number").id("7"));
        bus.publish(Message.of("order.paid", 1).id("7"));

        await().until(() -> events.containsAll(List.of(Event.Kind.DEAD, Event.Kind.HANDLED)));
        assertThat(bus.monitor().failed(10)).extracting("topic").containsExactly("order.created");
    }

    @Test
    void headersThatAPlainServicePassesOnDecideNeitherIdNorTopic() throws Exception {
        var bus = fixture.bus(fixture.database(DatabaseServer.POSTGRESQL));
        var received = new LinkedBlockingQueue<String>();
        bus.subscribe("orders", "billing", String.class, it -> received.add(it.id()));
        bus.publish(Message.of("orders", "m").id("7"));
        assertThat(next(received)).isEqualTo("7");

        for (String id : List.of("new", "invoice.7")) {
            publishPlainly(id, Map.of("waypost-id", "7", "cap-msg-id", "7", "waypost-topic", "other"), "\"m\"");
            assertThat(next(received)).isEqualTo(id);
        }
    }

    @Test
    void aBlankBusinessKeyIsAFailure() {
        var bus = fixture.bus(fixture.database(DatabaseServer.POSTGRESQL));
        bus.subscribe(Subscription.to("orders", String.class)
                .group("billing")
                .retry(Retry.NEVER)
                .businessKey(Delivery::payload)
                .handle(it -> {}));

        bus.publish("orders", " ");

        await().untilAsserted(() -> assertThat(
                        bus.monitor().search(Search.failed().text("key is missing"), 1))
                .hasSize(1));
    }

    @Test
    void foreignTextCannotBeginALineOfTheLog() throws Exception {
        var dead = new LinkedBlockingQueue<DeadLetter>();
        var bus = fixture.bus(fixture.builder(fixture.database(DatabaseServer.POSTGRESQL))
                        .onDead(dead::add))
                .start();
        bus.subscribe("orders", "billing", Integer.class, it -> {});

        publishPlainly("7\nERROR forged", Map.of(), "\"x\\nERROR forged\"");

        var letter = next(dead);
        var trace = new StringWriter();
        LogSafe.error(letter.cause()).printStackTrace(new PrintWriter(trace));
        assertThat(letter.id()).doesNotContain("\n").endsWith("u000aERROR forged");
        assertThat(trace.toString()).contains("ERROR forged").doesNotContain("\nERROR");
        assertThat(bus.monitor().discard(bus.monitor().failed(1).get(0).ref())).isTrue();
        assertThat(fixture.channel().messageCount(fixture.prefix + ".billing.dead"))
                .isZero();
    }

    private void publishPlainly(String id, Map<String, Object> headers, String body) throws Exception {
        var properties = new AMQP.BasicProperties.Builder()
                .messageId(id)
                .headers(headers)
                .build();
        fixture.channel().basicPublish("waypost.bus", fixture.prefix + ".orders", properties, body.getBytes(UTF_8));
    }
}

package dev.waypost.bus;

import static dev.waypost.bus.BusFixture.await;
import static dev.waypost.bus.BusFixture.next;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP;
import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.bus.json.Serializer;
import dev.waypost.junit.WaypostExtension;
import java.math.BigDecimal;
import java.net.URI;
import java.time.Instant;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CloudEventsTest {
    @RegisterExtension
    static final WaypostExtension WAYPOST = WaypostExtension.create();

    @RegisterExtension
    final BusFixture fixture = new BusFixture(WAYPOST::amqpUri);

    @EventType(topic = "prices.set", version = 2)
    record Price(BigDecimal amount) {}

    private static final Price PRICE = new Price(new BigDecimal("0.12345678901234567890120"));

    private void send(String messageId, String contentType, Map<String, Object> headers, String body) throws Exception {
        var channel = fixture.channel();
        channel.confirmSelect();
        var properties = new AMQP.BasicProperties.Builder()
                .messageId(messageId)
                .contentType(contentType)
                .headers(headers)
                .build();
        channel.basicPublish(
                "waypost.bus",
                fixture.prefix + ".notes",
                properties,
                body.replace('\'', '"').getBytes(UTF_8));
        channel.waitForConfirmsOrDie();
    }

    private void sendStructured(String members) throws Exception {
        send(
                null,
                "application/cloudevents+json; charset=UTF-8",
                Map.of(),
                "{'specversion':'1.0','type':'t'," + members + "}");
    }

    @ParameterizedTest
    @EnumSource(CloudEvents.Mode.class)
    void anEventIsWrittenByTheSpecificationAndReadBack(CloudEvents.Mode mode) throws Exception {
        var bus = fixture.bus(fixture.builder(fixture.database(DatabaseServer.POSTGRESQL))
                        .cloudEvents(new CloudEvents(mode, URI.create("/shop"), List.of("prices.*"))))
                .start();
        var seen = new LinkedBlockingQueue<Delivery<Price>>();
        bus.subscribe("billing", Price.class, seen::add);
        var channel = fixture.channel();
        String queue = channel.queueDeclare().getQueue();
        channel.queueBind(queue, "waypost.bus", fixture.prefix + ".#");

        bus.publish(Message.of(PRICE).id("p1").key("k").header("cloudEvents_time", "2026-01-02T04:04:05+01:00"));

        var delivery = next(seen);
        assertThat(delivery.payload()).isEqualTo(PRICE);
        assertThat(delivery.header("cloudEvents_source")).isEqualTo("/shop");
        var wire = channel.basicGet(queue, true);
        var attributes = Map.of(
                "specversion",
                "1.0",
                "id",
                "p1",
                "source",
                "/shop",
                "type",
                "prices.set",
                "time",
                "2026-01-02T03:04:05Z",
                "dataversion",
                "2",
                "partitionkey",
                "k");
        var body = Serializer.exactJson().deserialize(wire.getBody(), Object.class);
        var data = Map.of("amount", PRICE.amount());
        if (mode == CloudEvents.Mode.BINARY) {
            assertThat(wire.getProps().getContentType()).isEqualTo("application/json");
            attributes.forEach(
                    (name, value) -> assertThat(wire.getProps().getHeaders().get("cloudEvents_" + name))
                            .hasToString(value));
            assertThat(body).isEqualTo(data);
        } else {
            var expected = new HashMap<String, Object>(attributes);
            expected.putAll(Map.of("datacontenttype", "application/json", "data", data));
            assertThat(wire.getProps().getContentType()).startsWith("application/cloudevents+json");
            assertThat(body).isEqualTo(expected);
        }
        assertThatThrownBy(() -> bus.publish(Message.of(PRICE).header("cloudEvents_Bad", "x")))
                .hasMessageContaining("'Bad'");
    }

    @Test
    void foreignEventsAreHandledOnceForTheirSourceAndId() throws Exception {
        var bus = fixture.bus(fixture.database(DatabaseServer.POSTGRESQL));
        var seen = new LinkedBlockingQueue<String>();
        var dead = new LinkedBlockingQueue<DeadLetter>();
        bus.subscribe(Subscription.to("notes", String.class)
                .group("reader")
                .onDead(dead::add)
                .handle(it -> seen.add(it.id() + " " + it.payload() + " " + it.header("cloudEvents_time"))));
        var binary = Map.<String, Object>of(
                "cloudEvents:specversion",
                "1.0",
                "cloudEvents:type",
                "t",
                "cloudEvents:id",
                "1",
                "cloudEvents:source",
                "/a",
                "cloudEvents:time",
                Date.from(Instant.EPOCH));

        send("m1", "text/plain", binary, "first");
        send("m2", "text/plain", binary, "a duplicate");
        sendStructured("'id':'1','source':'/a','data':'a duplicate'");
        sendStructured("'id':'1','source':'/b','time':null,'data':'second'");
        sendStructured("'id':'2','source':'/b','datacontenttype':'application/xml','data':'<third/>'");
        sendStructured("'id':'3','data':'no source'");
        sendStructured("'id':'4','source':'/b','datacontenttype':'text/plain','data_base64':'Zm91cnRo'");

        await().until(() -> seen.contains("4 fourth null"));
        assertThat(seen)
                .containsExactly("1 first 1970-01-01T00:00:00Z", "1 second null", "2 <third/> null", "4 fourth null");
        assertThat(next(dead).cause()).hasMessageContaining("lacks the attribute 'source'");
    }

    @Test
    void attributesThatArePassedOnMakeNoDuplicate() throws Exception {
        var bus = fixture.bus(fixture.database(DatabaseServer.POSTGRESQL));
        var seen = BusFixture.collect(bus, "notes", "reader");
        var passedOn = Map.<String, Object>of(
                "waypost-id",
                "1",
                "cloudEvents_specversion",
                "1.0",
                "cloudEvents_type",
                "t",
                "cloudEvents_id",
                "1",
                "cloudEvents_source",
                "/a");

        send("2", "application/json", passedOn, "'a'");
        send("3", "application/json", passedOn, "'b'");

        assertThat(List.of(next(seen), next(seen))).containsExactly("a", "b");
    }
}

package dev.waypost.bus;

import static dev.waypost.bus.BusFixture.await;
import static dev.waypost.bus.BusFixture.collect;
import static io.opentelemetry.api.common.AttributeKey.stringKey;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.bus.telemetry.BusMetrics;
import dev.waypost.bus.telemetry.BusTracing;
import dev.waypost.junit.WaypostExtension;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.testing.junit5.OpenTelemetryExtension;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.io.IOException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TelemetryTest {
    @RegisterExtension
    static final WaypostExtension WAYPOST = WaypostExtension.create();

    @RegisterExtension
    static final OpenTelemetryExtension OTEL = OpenTelemetryExtension.create();

    @RegisterExtension
    final BusFixture fixture = new BusFixture(WAYPOST::amqpUri);

    @Test
    void oneTraceRunsFromTheRequestThroughTheTableToEachHandler() {
        var bus = fixture.bus(fixture.builder(fixture.database(DatabaseServer.H2))
                .interceptor(new BusTracing(OTEL.getOpenTelemetry())));
        collect(bus, "orders", "billing");
        bus.subscribe(Subscription.to("orders", String.class)
                .group("broken")
                .retry(Retry.NEVER)
                .handle(it -> {
                    throw new IOException("no");
                }));
        var request =
                OTEL.getOpenTelemetry().getTracer("test").spanBuilder("request").startSpan();

        Context.root()
                .with(request)
                .wrap(() -> {
                    bus.publish(Message.of("orders", "m").id("7"));
                })
                .run();
        bus.start();

        var spans = await().until(OTEL::getSpans, all -> all.size() == 4);
        var create = spans.get(0);
        assertThat(spans)
                .extracting(SpanData::getTraceId)
                .containsOnly(request.getSpanContext().getTraceId());
        assertThat(create)
                .extracting(SpanData::getName, SpanData::getKind, SpanData::getParentSpanId)
                .containsExactly(
                        "create orders",
                        SpanKind.PRODUCER,
                        request.getSpanContext().getSpanId());
        assertThat(spans.subList(1, 4))
                .allMatch(span -> span.getParentSpanId().equals(create.getSpanId())
                        && "7".equals(attribute(span, "messaging.message.id")))
                .map(span -> span.getName() + " " + attribute(span, "messaging.consumer.group.name") + " "
                        + (span.getStatus().getStatusCode() == StatusCode.ERROR))
                .containsExactlyInAnyOrder(
                        "send orders null false", "process orders billing false", "process orders broken true");
    }

    @Test
    void aProcessSpanNamesItsBroker() {
        var bus = fixture.bus(fixture.builder().interceptor(new BusTracing(OTEL.getOpenTelemetry())))
                .start();
        collect(bus, "placed", "billing");

        bus.publish("placed", "m");

        await().untilAsserted(() -> assertThat(OTEL.getSpans())
                .filteredOn(span -> span.getName().equals("process placed"))
                .map(span -> attribute(span, "server.address") + ":"
                        + span.getAttributes().get(AttributeKey.longKey("server.port")))
                .containsExactly(WAYPOST.amqpUri().getAuthority()));
    }

    @Test
    void aSendNamesItsBrokerAndLinksToTheCreationAndARepeatedFailureHasOneSpan() {
        var bus = fixture.bus(fixture.builder().interceptor(new BusTracing(OTEL.getOpenTelemetry())))
                .start();
        var message = Message.of("late", "m").id("7");
        assertThatThrownBy(() -> bus.publish(message)).isInstanceOf(BusException.class);
        assertThatThrownBy(() -> bus.publish(message)).isInstanceOf(BusException.class);
        collect(bus, "late", "billing");
        bus.publish(message);

        var spans = OTEL.getSpans().stream().collect(Collectors.groupingBy(SpanData::getName));
        assertThat(spans.get("send late"))
                .allSatisfy(span -> {
                    assertThat(span.getLinks())
                            .extracting(link -> link.getSpanContext().getSpanId())
                            .containsExactly(span.getParentSpanId());
                    assertThat(attribute(span, "server.address") + ":"
                                    + span.getAttributes().get(AttributeKey.longKey("server.port")))
                            .isEqualTo(WAYPOST.amqpUri().getAuthority());
                })
                .map(span -> span.getStatus().getStatusCode() + " " + attribute(span, "error.type"))
                .containsExactly("ERROR unrouted", "UNSET null");
    }

    @Test
    void aCreationContextOfTheApplicationsOwnIsKept() {
        String traceId = "ab".repeat(16);
        var bus = fixture.bus(fixture.builder().interceptor(new BusTracing(OTEL.getOpenTelemetry())))
                .start();

        bus.publish(Message.of("imported", "m")
                .allowUnrouted()
                .header("traceparent", "00-" + traceId + "-" + "cd".repeat(8) + "-01"));

        assertThat(OTEL.getSpans())
                .map(span -> span.getName() + " " + span.getTraceId())
                .containsExactly("send imported " + traceId);
    }

    private static String attribute(SpanData span, String name) {
        return span.getAttributes().get(stringKey(name));
    }

    @Test
    void metersCountOutcomesAndShowTheBacklog() {
        var bus = fixture.bus(fixture.database(DatabaseServer.H2));
        var registry = new SimpleMeterRegistry();
        new BusMetrics(bus).bindTo(registry);
        collect(bus, "orders", "billing");

        Stream.of("a", "a", "b")
                .forEach(id -> bus.publish(Message.of("orders", "m").id(id)));
        bus.publish("nowhere", "m");

        await().ignoreExceptions().untilAsserted(() -> {
            assertThat(registry.get("waypost.bus.send")
                            .tags("topic", "orders", "outcome", "sent")
                            .timer()
                            .count())
                    .isEqualTo(3);
            assertThat(registry.get("waypost.bus.handle")
                            .tags("group", "billing", "outcome", "handled")
                            .timer()
                            .count())
                    .isEqualTo(2);
            assertThat(registry.get("waypost.bus.handle")
                            .tags("outcome", "duplicate")
                            .timer()
                            .count())
                    .isEqualTo(1);
            assertThat(registry.get("waypost.bus.outbox.stuck").gauge().value()).isEqualTo(1);
            assertThat(registry.get("waypost.bus.outbox.oldest").timeGauge().value())
                    .isPositive();
            assertThat(registry.get("waypost.bus.connected").gauge().value()).isEqualTo(1);
        });
    }
}

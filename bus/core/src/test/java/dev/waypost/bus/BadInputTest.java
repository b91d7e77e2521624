package dev.waypost.bus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.junit.WaypostExtension;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BadInputTest {
    @RegisterExtension
    static final WaypostExtension WAYPOST = WaypostExtension.create();

    @RegisterExtension
    final BusFixture fixture = new BusFixture(WAYPOST::amqpUri);

    private final Message message = Message.of("orders", "m");

    private static void refuses(String reason, ThrowingCallable call) {
        assertThatThrownBy(call).hasMessageContaining(reason);
    }

    @Test
    void aMessageIsCheckedAsItIsMade() {
        refuses("topic is empty", () -> Message.of(" ", "m"));
        refuses("may not hold * or #", () -> Message.of("orders.*", "m"));
        refuses("payload is null", () -> Message.of("orders", null));
        refuses("256 bytes, and the limit is 255", () -> message.id("ü".repeat(128)));
        refuses("control character at position 1", () -> message.key("a\n"));
        refuses("may not hold a comma", () -> message.tags("a,b"));
        refuses("'x-deliver-in' is reserved", () -> message.header("x-deliver-in", "5"));
        refuses("ten years", () -> message.delay(Duration.ofSeconds(Long.MAX_VALUE)));
        refuses("ten years", () -> message.at(Instant.MAX));
    }

    @Test
    void whatABrokerWouldRefuseNeverEntersTheOutbox() {
        var database = fixture.database(DatabaseServer.H2);
        var bus = fixture.bus(fixture.builder(database).maxPayloadBytes(10));

        refuses("11 bytes, and the limit is 10", () -> bus.publish("orders", new byte[11]));
        refuses("the limit is 65536", () -> bus.publish(message.header("big", "x".repeat(65536))));
        refuses("topic with its prefix", () -> bus.publish("x".repeat(255), "m"));
        refuses("cannot be serialized", () -> bus.publish("orders", new Unwritable()));

        assertThat(database.count("waypost_outbox")).isZero();
    }

    public static class Unwritable {
        public int getValue() {
            throw new IllegalStateException("no value");
        }
    }

    @Test
    void subscriptionsAndSettingsAreCheckedBeforeAnythingRuns() {
        var bus = fixture.bus(fixture.builder());
        BusFixture.collect(bus, "orders.*", "billing");
        var returns = Subscription.to("returns", String.class);

        refuses("has no group", () -> returns.handle(it -> {}));
        refuses("must stand alone", () -> returns.alsoTo("orders*"));
        refuses("concurrency must be 1 to 1000", () -> returns.concurrency(0));
        refuses(
                "all subscriptions broadcast or none",
                () -> bus.subscribe(returns.group("billing").broadcast().handle(it -> {})));
        refuses("Give each a group of its own", () -> BusFixture.collect(bus, "#.paid", "billing"));
        refuses("attempts must be 1 to 50", () -> Retry.fixed(51, Duration.ZERO));
        refuses("has no database", () -> bus.inTransaction(connection -> {}));
        refuses("has no broker", Bus.builder()::build);
        refuses("amqp[s]://", Bus.builder().broker(URI.create("localhost:5672"))::build);
        assertThatThrownBy(Bus.builder().broker(URI.create("amqp://a:hunter:2@localhost"))::build)
                .hasMessageContaining("Percent-encode")
                .hasNoCause();
        refuses(
                "table prefix",
                fixture.builder(fixture.database(DatabaseServer.H2)).tablePrefix("a; drop")::build);
    }
}

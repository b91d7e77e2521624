package dev.waypost.bus;

import static dev.waypost.bus.BusFixture.next;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.bus.json.Serializer;
import dev.waypost.junit.WaypostExtension;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class EvolutionTest {
    @RegisterExtension
    static final WaypostExtension WAYPOST = WaypostExtension.create();

    @RegisterExtension
    final BusFixture fixture = new BusFixture(WAYPOST::amqpUri);

    @EventType(topic = "orders.placed")
    record InEuros(int euros) {}

    @EventType(topic = "orders.placed", version = 2)
    record InCents(long cents) {
        @FromVersion(1)
        static InCents from(InEuros old) {
            return new InCents(100L * old.euros());
        }
    }

    @EventType(topic = "orders.placed", version = 3)
    record Priced(long cents, String currency) {
        @FromVersion(2)
        static Priced from(InCents old) {
            return new Priced(old.cents(), "EUR");
        }
    }

    @EventType(topic = "orders.placed", version = 2)
    record Misdeclared() {
        @FromVersion(1)
        Misdeclared from(InEuros old) {
            return this;
        }
    }

    static final class Reversed implements Serializer {
        @Override
        public byte[] serialize(Object payload) {
            return new StringBuilder((String) payload).reverse().toString().getBytes(UTF_8);
        }

        @Override
        public Object deserialize(byte[] body, Type type) {
            return new StringBuilder(new String(body, UTF_8)).reverse().toString();
        }

        @Override
        public String contentType() {
            return "Text/Reversed; charset=utf-8";
        }
    }

    @Test
    void olderVersionsAreConvertedAlongAChain() throws Exception {
        var bus = fixture.bus(fixture.database(DatabaseServer.POSTGRESQL));
        var seen = new LinkedBlockingQueue<List<Object>>();
        bus.subscribe("billing", Priced.class, it -> seen.add(List.of(it.version(), it.payload())));

        bus.publish("orders.placed", Map.of("euros", 4));
        assertThat(next(seen)).containsExactly(1, new Priced(400, "EUR"));
        bus.publish(new InCents(5));
        assertThat(next(seen)).containsExactly(2, new Priced(5, "EUR"));
        bus.publish(Message.of(new Priced(6, "USD")).key("k"));
        assertThat(next(seen)).containsExactly(3, new Priced(6, "USD"));
    }

    @Test
    void aVersionWithNoConversionIsRetriedAndNeverMisread() throws Exception {
        var bus = fixture.bus();
        var dead = new LinkedBlockingQueue<DeadLetter>();
        bus.subscribe(Subscription.to(InEuros.class)
                .group("old")
                .retry(Retry.fixed(2, Duration.ZERO))
                .onDead(dead::add)
                .handle(it -> {}));

        bus.publish(new InCents(5));

        var letter = next(dead);
        assertThat(letter.attempts()).isEqualTo(2);
        assertThat(letter.cause()).hasMessageContaining("has version 2").hasMessageContaining("@FromVersion(2)");
    }

    @Test
    void wrongDeclarationsAreRefusedAtOnce() {
        assertThatThrownBy(() -> Message.of("text")).hasMessageContaining("java.lang.String has no @EventType");
        assertThatThrownBy(() -> Subscription.to(Misdeclared.class)).hasMessageContaining("must be static");
    }

    @Test
    void theTopicChoosesTheWriterAndTheContentTypeTheReader() throws Exception {
        var reader = fixture.bus(fixture.builder().alsoRead(new Reversed())).start();
        var texts = BusFixture.collect(reader, "#", "texts");
        var bodies = new LinkedBlockingQueue<String>();
        reader.subscribe("#", "bodies", byte[].class, it -> bodies.add(new String(it.payload(), UTF_8)));
        var writer = fixture.bus(fixture.builder().serializer("odd.*", new Reversed()))
                .start();

        writer.publish("odd.one", "abc");
        writer.publish("even.one", "def");

        assertThat(List.of(next(bodies), next(bodies))).containsExactly("cba", "\"def\"");
        assertThat(List.of(next(texts), next(texts))).containsExactly("abc", "def");
    }
}

package dev.waypost.spring;

import static dev.waypost.spring.TestApplications.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.waypost.bus.AckMode;
import dev.waypost.bus.Bus;
import dev.waypost.bus.DeadLetter;
import dev.waypost.bus.Delivery;
import dev.waypost.bus.Interceptor;
import dev.waypost.bus.Message;
import dev.waypost.bus.RetryLater;
import dev.waypost.spring.TestApplications.Part;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.event.EventListener;

/** The annotation's options, in one application. */
class SubscribeTest {
    private static final Map<String, List<Object>> SEEN = new ConcurrentHashMap<>();
    private static ConfigurableApplicationContext context;
    private static Bus bus;

    record Order(long orderId, LocalDate placedOn) {}

    private static List<Object> seen(String where) {
        return SEEN.computeIfAbsent(where, absent -> new CopyOnWriteArrayList<>());
    }

    abstract static class Collector<T> {
        @Subscribe(topic = "batches")
        void collect(List<T> items) {
            seen("generic").addAll(items);
        }
    }

    @Lazy
    static class Handlers extends Collector<Order> {
        private final CyclicBarrier three = new CyclicBarrier(3);

        @Subscribe(
                topic = {"orders.*", "${more.topics}"},
                group = "${audit.group}")
        void audit(Delivery<Order> delivery) {
            seen("audit").add(delivery.topic() + " " + delivery.payload().orderId() + " " + delivery.header("by"));
        }

        @Subscribe(topic = "orders.placed", group = "cache", broadcast = true)
        void evict() {
            seen("broadcast").add("evicted");
        }

        @Subscribe(topic = "raw")
        void raw(byte[] body) {
            seen("raw").add(new String(body, UTF_8));
        }

        @Subscribe(
                topic = "parcels",
                group = "courier",
                anyTag = {"express", "fragile"})
        void any(String parcel) {
            seen("any").add(parcel);
        }

        @Subscribe(
                topic = "parcels",
                group = "insurer",
                allTags = {"express", "fragile"})
        void all(String parcel) {
            seen("all").add(parcel);
        }

        @Subscribe(topic = "meetings", concurrency = "${workers:3}", prefetch = "3")
        void meet() throws Exception {
            seen("met").add(three.await(30, TimeUnit.SECONDS));
        }

        @Subscribe(topic = "payouts", group = "bank", rateLimit = "1", ratePeriod = "300ms")
        void payOut() {
            seen("payouts").add(Instant.now());
        }

        @Subscribe(topic = "manual", ackMode = AckMode.MANUAL, firstWait = "1ms")
        void manual(Delivery<String> delivery) {
            seen("manual").add(delivery);
        }

        @Subscribe(
                topic = "hopeless",
                attempts = "3",
                firstWait = "50ms",
                multiplier = "4",
                longestWait = "1s",
                skipRetryOn = ArithmeticException.class)
        void fail(boolean forGood, Delivery<Boolean> delivery) {
            seen(delivery.id()).add(Instant.now());
            throw forGood ? new ArithmeticException("for good") : new IllegalStateException("for now");
        }

        @Subscribe(topic = "early", attempts = "1")
        void early() {
            seen("early").add("tried");
            if (seen("early").size() == 1) {
                throw new RetryLater(Duration.ofMillis(10));
            }
        }

        @Subscribe(topic = "invoices", businessKey = "#headers['tenant'] + '/' + orderId")
        void invoice(Order order, Delivery<Order> delivery) {
            seen("invoices").add(delivery.header("tenant") + order.orderId());
        }

        @Subscribe(topic = "pings", inboxRetention = "0s")
        void ping(long number) {
            seen("pings").add(number);
        }

        @Subscribe(topic = "stock.reserve")
        String reserve(Order order) {
            return "no stock for " + order.orderId();
        }

        @Subscribe(topic = "stock.answers")
        void compensate(Delivery<String> answer) {
            seen("answers").add(answer.correlationId() + ": " + answer.payload());
        }

        @EventListener
        void dead(DeadLetter letter) {
            seen("dead " + letter.id()).add(letter.cause().getMessage());
        }
    }

    static class Stamp implements Interceptor {
        @Override
        public void publish(Message message, Consumer<Message> next) {
            next.accept(message.header("by", "stamp"));
        }
    }

    @BeforeAll
    static void start() {
        context = TestApplications.with(Part.DATABASE)
                .sources(Handlers.class, Stamp.class)
                .properties(
                        "spring.main.lazy-initialization=true", "spring.jackson.property-naming-strategy=SNAKE_CASE")
                .properties("waypost.bus.prefix=test", "audit.group=audit", "more.topics=refunds.#, returns")
                .run();
        bus = context.getBean(Bus.class);
    }

    @AfterAll
    static void stop() {
        context.close();
    }

    @Test
    void topicsMayBeWildcardsAndPlaceholdersAndEachGroupGetsACopy() {
        Stream.of("orders.placed", "refunds.eu.sent", "returns").forEach(topic -> bus.publish(topic, order(1)));

        expect("audit", "orders.placed 1 stamp", "refunds.eu.sent 1 stamp", "returns 1 stamp");
        expect("broadcast", "evicted");
    }

    @Test
    void subscriptionsAreNamedAfterTheirMethodsAndGroupedByTheApplicationsName() {
        assertThat(bus.monitor().subscriptions())
                .extracting("name", "group", "broadcast")
                .contains(
                        tuple("Handlers.raw", "shop", false),
                        tuple("Handlers.audit", "audit", false),
                        tuple("Handlers.evict", "cache", true));
        assertThat(bus.monitor().subscriptions()).allMatch(it -> it.queue().startsWith("test."));
    }

    @Test
    void anInheritedGenericPayloadHasItsType() {
        bus.publish("batches", List.of(order(1), order(2)));

        expect("generic", order(1), order(2));
    }

    @Test
    void payloadsAreWrittenByTheApplicationsMapper() {
        bus.publish("raw", order(7));

        expect("raw", "{\"order_id\":7,\"placed_on\":\"2030-01-31\"}");
    }

    @Test
    void tagsFilter() {
        bus.publish(Message.of("parcels", "none").key("k").allowUnrouted());
        bus.publish(Message.of("parcels", "one").key("k").tags("express"));
        bus.publish(Message.of("parcels", "both").key("k").tags("express", "fragile"));

        expect("any", "one", "both");
        expect("all", "both");
    }

    @Test
    void handlersRunAtOnceUpToTheConcurrency() {
        IntStream.range(0, 3).forEach(number -> bus.publish("meetings", number));

        expect("met", 0, 1, 2);
    }

    @Test
    void aRateLimitSpacesTheAttempts() {
        var start = Instant.now();
        IntStream.range(0, 4).forEach(number -> bus.publish("payouts", number));

        soon().until(() -> seen("payouts").size() == 4);
        assertThat((Instant) seen("payouts").get(3)).isAfter(start.plusMillis(600));
    }

    @Test
    void withManualAckTheApplicationDecidesLater() {
        String id = bus.publish("manual", "");

        soon().until(() -> seen("manual").size() == 1);
        ((Delivery<?>) seen("manual").get(0)).fail(new IOException());
        soon().until(() -> seen("manual").size() == 2);
        ((Delivery<?>) seen("manual").get(1)).ack();
        soon().untilAsserted(() ->
                assertThat(bus.monitor().handled(100)).extracting("id").containsOnlyOnce(id));
    }

    @Test
    void failuresBackOffAndThenBecomeADeadLetterEvent() {
        String id = bus.publish("hopeless", false);

        expect("dead " + id, "for now");
        var attempts = seen(id);
        assertThat(attempts).hasSize(3);
        assertThat(Duration.between((Instant) attempts.get(1), (Instant) attempts.get(2)))
                .isGreaterThan(Duration.ofMillis(190));
    }

    @Test
    void someExceptionsSkipRetry() {
        String id = bus.publish("hopeless", true);

        expect("dead " + id, "for good");
        assertThat(seen(id)).hasSize(1);
    }

    @Test
    void anUnreadablePayloadDiesWithoutReachingTheHandler() {
        String id = bus.publish("hopeless", "{not json".getBytes(UTF_8));

        soon().until(() -> seen("dead " + id).size() == 1);
        assertThat(seen(id)).isEmpty();
    }

    @Test
    void retryLaterUsesNoAttempt() {
        bus.publish("early", "");

        expect("early", "tried", "tried");
    }

    @Test
    void aBusinessKeyIsHandledOnce() {
        for (String tenant : List.of("a", "a", "b")) {
            bus.publish(Message.of("invoices", order(1)).key("k").header("tenant", tenant));
        }

        soon().until(() -> seen("invoices").contains("b1"));
        assertThat(seen("invoices")).containsExactly("a1", "b1");
    }

    @Test
    void withNoInboxRetentionADuplicateRunsAgain() {
        bus.publish(Message.of("pings", 1).id("same"));
        bus.publish(Message.of("pings", 1).id("same"));

        expect("pings", 1L, 1L);
    }

    @Test
    void theReturnValueGoesToTheReplyTopic() {
        String id = bus.publish(Message.of("stock.reserve", order(9)).replyTo("stock.answers"));

        expect("answers", id + ": no stock for 9");
    }

    private static Order order(long id) {
        return new Order(id, LocalDate.of(2030, 1, 31));
    }

    private static void expect(String where, Object... values) {
        soon().untilAsserted(() -> assertThat(seen(where)).containsExactlyInAnyOrder(values));
    }
}

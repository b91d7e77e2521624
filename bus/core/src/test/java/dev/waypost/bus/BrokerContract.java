package dev.waypost.bus;

import static dev.waypost.bus.BusFixture.await;
import static dev.waypost.bus.BusFixture.collect;
import static dev.waypost.bus.BusFixture.effect;
import static dev.waypost.bus.BusFixture.next;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP;
import dev.waypost.bus.fixture.DatabaseServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds on Waypost and on plain RabbitMQ alike. */
abstract class BrokerContract {
    @RegisterExtension
    final BusFixture fixture = new BusFixture(this::broker);

    record Order(String orderId, int amount) {}

    abstract URI broker();

    static Subscription.Builder<String> orders() {
        return Subscription.to("orders", String.class).group("billing");
    }

    @Test
    void theOutboxWaitsForASubscriberAndTheInboxDropsADuplicate() {
        var database = fixture.database(DatabaseServer.H2);
        var bus = fixture.bus(database);
        var events = BusFixture.events(bus);

        Stream.of("a", "a").forEach(id -> bus.publish(Message.of("orders", "m").id(id)));
        await().until(() -> bus.monitor().backlog().stuck() == 2);
        bus.subscribe(orders().handle(it -> effect(it.connection(), it.id())));

        await().until(() -> events.containsAll(List.of(Event.Kind.HANDLED, Event.Kind.DUPLICATE)));
        assertThat(database.column("select what from effects")).containsExactly("a");
    }

    @Test
    void aRequestEndsWithItsReplyOrItsDeathAlsoInCapMode() throws Exception {
        for (var builder : List.of(fixture.builder(), fixture.builder().cap(Cap.DEFAULT))) {
            var bus = fixture.bus(builder).start();
            bus.subscribe(orders().retry(Retry.NEVER).respond(it -> Integer.valueOf(it.payload())));
            var timeout = Duration.ofMinutes(1);

            assertThat(bus.request("orders", "7", Integer.class, timeout).get()).isEqualTo(7);
            assertThatThrownBy(bus.request("orders", "x", Integer.class, timeout)::get)
                    .hasCauseInstanceOf(RequestFailed.class);
        }
    }

    @Test
    void aBadMessageLeavesItsBatch() throws Exception {
        var database = fixture.database(DatabaseServer.H2);
        var bus = fixture.bus(database);
        var dead = new LinkedBlockingQueue<DeadLetter>();
        bus.subscribe(orders().retry(Retry.NEVER).onDead(dead::add).handleBatch(4, Duration.ofMinutes(1), batch -> {
            for (var it : batch) {
                effect(it.connection(), Integer.valueOf(it.payload()).toString());
            }
        }));

        Stream.of("1", "2", "3", "x")
                .forEach(it -> bus.publish(Message.of("orders", it).id(it)));

        assertThat(next(dead).id()).isEqualTo("x");
        await().untilAsserted(() -> assertThat(database.column("select what from effects order by 1"))
                .containsExactly("1", "2", "3"));
    }

    @Test
    void groupsEachGetACopyForWhichTheirInstancesCompete() {
        var first = collect(fixture.bus(), "orders.*", "billing");
        var second = collect(fixture.bus(), "orders.*", "billing");
        var audit = collect(fixture.bus(), "#", "audit");
        var publisher = fixture.bus();

        publisher.publish("orders.eu.placed", "too deep");
        IntStream.range(0, 20).forEach(i -> publisher.publish("orders.placed", "m" + i));

        await().until(() -> audit.size() == 21 && first.size() + second.size() == 20);
        assertThat(first).isNotEmpty().doesNotContainAnyElementsOf(second).doesNotContain("too deep");
    }

    @Test
    void aBroadcastReachesEveryInstanceThoughTheyShareADatabase() throws Exception {
        var database = fixture.database(DatabaseServer.H2);
        var reached = new LinkedBlockingQueue<Bus>();
        var instances = List.of(fixture.bus(database), fixture.bus(database));
        instances.forEach(bus -> bus.subscribe(orders().broadcast().handle(it -> reached.add(bus))));

        instances.get(0).publish("orders", "m");

        assertThat(List.of(next(reached), next(reached))).containsExactlyInAnyOrderElementsOf(instances);
        instances.forEach(Bus::close);
        assertThatThrownBy(() -> fixture.bus().publish("orders", "m"))
                .isInstanceOf(BusException.class)
                .hasMessageContaining("No subscriber");
    }

    @Test
    void aDelayedMessageIsNeverEarlyWithOrWithoutADatabase() throws Exception {
        var lateness = new LinkedBlockingQueue<Duration>();
        fixture.bus()
                .subscribe(
                        "due",
                        "timers",
                        Instant.class,
                        it -> lateness.add(Duration.between(it.payload(), Instant.now())));
        var buses = List.of(fixture.bus(), fixture.bus(fixture.database(DatabaseServer.H2)));

        for (var bus : buses) {
            bus.publish(Message.of("due", Instant.MAX.minusSeconds(1)).delay(Duration.ofDays(400)));
            var due = Instant.now().plusMillis(700);
            bus.publish(Message.of("due", due).at(due));
        }

        assertThat(List.of(next(lateness), next(lateness))).noneMatch(Duration::isNegative);
    }

    @Test
    void aCancelledMessageNeverComesAndItsIdCanBeUsedAgain() throws Exception {
        var database = fixture.database(DatabaseServer.H2);
        var bus = fixture.bus(database);
        var received = collect(bus, "orders", "billing");
        var start = Instant.now();
        bus.publish(Message.of("orders", "far").id("moved").delay(Duration.ofDays(1)));
        bus.publish(Message.of("orders", "cancelled").id("paid").at(start.plusMillis(2000)));
        bus.publish(Message.of("orders", "kept").id("unpaid").at(start.plusMillis(2100)));

        bus.cancel("paid");
        assertThatThrownBy(() -> bus.inTransaction(connection -> {
                    bus.cancel("unpaid");
                    throw new IOException("rolled back");
                }))
                .isInstanceOf(IOException.class);
        bus.inTransaction(connection -> {
            bus.cancel("moved");
            bus.publish(Message.of("orders", "near").id("moved").delay(Duration.ofMillis(100)));
        });

        assertThat(List.of(next(received), next(received))).containsExactlyInAnyOrder("near", "kept");
        await().until(() -> database.count("waypost_outbox") == 0);
        assertThat(received).isEmpty();
    }

    @Test
    void aFailingMessageBacksOffAndThenDiesWithItsCause() throws Exception {
        var bus = fixture.bus(fixture.database(DatabaseServer.H2));
        var times = new CopyOnWriteArrayList<Long>();
        var dead = new LinkedBlockingQueue<DeadLetter>();
        bus.subscribe(orders().retry(Retry.backOff(3, Duration.ofMillis(100), Duration.ofSeconds(1)))
                .onDead(dead::add)
                .handle(it -> {
                    times.add(System.currentTimeMillis());
                    throw new IllegalStateException("no stock", new IOException("warehouse\0down"));
                }));

        String id = bus.publish(Message.of("orders", "m").header("tenant", "acme"));

        assertThat(next(dead))
                .extracting("id", "topic", "group", "attempts", "headers")
                .containsExactly(id, "orders", "billing", 3, Map.of("tenant", "acme"));
        assertThat(times).hasSize(3);
        assertThat(times.get(1) - times.get(0)).isGreaterThanOrEqualTo(100);
        assertThat(times.get(2) - times.get(1)).isGreaterThanOrEqualTo(200);
        var letter = fixture.channel().basicGet(fixture.prefix + ".billing.dead", true);
        assertThat(letter.getProps().getHeaders().get("x-error").toString()).contains("no stock", "warehouse");
    }

    @Test
    void retryLaterComesBackAtItsTimeAndUsesNoAttempt() throws Exception {
        var bus = fixture.bus();
        var due = new AtomicReference<Instant>();
        var results = new LinkedBlockingQueue<List<Object>>();
        bus.subscribe(orders().retry(Retry.NEVER).handle(it -> {
            if (due.compareAndSet(null, Instant.now().plusMillis(350))) {
                throw new IllegalStateException("wrapped", new RetryLater(due.get()));
            }
            results.add(List.of(it.attempt(), it.topic(), Instant.now().isBefore(due.get())));
        }));

        bus.publish("orders", "m");

        assertThat(next(results)).containsExactly(1, "orders", false);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFailedMessageCanBeRetriedForItsGroupAlone(boolean broadcast) throws Exception {
        var bus = fixture.bus(fixture.database(DatabaseServer.H2));
        var audit = collect(fixture.bus(), "orders", "audit");
        var broken = new AtomicBoolean(true);
        var received = new LinkedBlockingQueue<Delivery<String>>();
        bus.subscribe((broadcast ? orders().broadcast() : orders())
                .skipRetryOn(IOException.class)
                .handle(it -> {
                    if (broken.get()) {
                        throw new UncheckedIOException(new java.io.FileNotFoundException("price list"));
                    }
                    received.add(it);
                }));
        String id = bus.publish("orders", "m");
        var failed = await().until(() -> bus.monitor().failed(10), list -> !list.isEmpty())
                .get(0);
        assertThat(failed.error()).contains("price list");
        assertThat(fixture.channel().messageCount(fixture.prefix + ".billing.dead"))
                .isEqualTo(1);

        broken.set(false);
        assertThat(bus.monitor().retry(failed.ref())).isTrue();

        assertThat(next(received))
                .extracting(Delivery::id, Delivery::topic, Delivery::attempt)
                .containsExactly(id, "orders", 1);
        assertThat(bus.monitor().retry(failed.ref())).isFalse();
        assertThat(fixture.channel().messageCount(fixture.prefix + ".billing.dead"))
                .isZero();
        assertThat(audit).containsExactly("m");
    }

    @Test
    void aRollingDeploymentChangesTopicsAndLosesNothing() throws Exception {
        var oldOne = fixture.bus();
        var byOld = collect(oldOne, "orders.old", "billing");
        var newOne = fixture.bus();
        var byNew = collect(newOne, "orders.new", "billing");
        var publisher = fixture.bus();
        for (int i = 0; i < 4; i++) {
            publisher.publish(i < 2 ? "orders.old" : "orders.new", "m" + i);
        }
        await().until(() -> byOld.size() == 2 && byNew.size() == 2);
        assertThat(byOld).containsExactlyInAnyOrder("m0", "m1");
        oldOne.close();
        publisher.publish("orders.old", "left over");
        var events = BusFixture.events(newOne);

        newOne.unbind(Binding.of("billing", "orders.old"));

        await().until(() -> events.contains(Event.Kind.DEAD));
        await().untilAsserted(() ->
                assertThatThrownBy(() -> publisher.publish("orders.old", "m")).hasMessageContaining("No subscriber"));
        publisher.publish("orders.new", "still");
        await().until(() -> byNew.contains("still"));
    }

    @Test
    void aDiscardedMessageLeavesTheDeadQueueAndTheCountWithAllItsCopies() throws Exception {
        var bus = fixture.bus(fixture.database(DatabaseServer.POSTGRESQL));
        var events = BusFixture.events(bus);
        bus.subscribe("orders", "billing", Integer.class, it -> {});
        Stream.of("kept", "resent", "resent")
                .forEach(id -> bus.publish(Message.of("orders", "no number").id(id)));
        await().until(() -> Collections.frequency(events, Event.Kind.DEAD) == 3);
        assertThat(bus.monitor().backlog().failed()).isEqualTo(2);

        var resent = bus.monitor().search(Search.failed().id("resent"), 10).get(0);
        assertThat(bus.monitor().discard(resent.ref())).isTrue();

        assertThat(bus.monitor().backlog().failed()).isEqualTo(1);
        var channel = fixture.channel();
        await().until(() -> channel.messageCount(fixture.prefix + ".billing.dead") == 1);
        assertThat(bus.monitor().discard(resent.ref())).isFalse();
    }

    @Test
    void aPausedGroupLeavesItsMessagesOnTheBrokerAndAPausedSubscriptionHoldsUpNoOther() throws Exception {
        var bus = fixture.bus(fixture.builder());
        var orders = collect(bus, "orders", "billing");
        var refunds = collect(bus, "refunds", "billing");
        bus.monitor().pause("billing");
        bus.start();
        Stream.of("orders", "refunds").forEach(topic -> bus.publish(topic, "m"));
        var channel = fixture.channel();
        await().until(() -> channel.messageCount(fixture.prefix + ".billing") == 2);
        assertThat(channel.consumerCount(fixture.prefix + ".billing")).isZero();

        bus.monitor().resume("billing:refunds");

        assertThat(next(refunds)).isEqualTo("m");
        assertThat(orders).isEmpty();
        assertThat(bus.monitor().subscriptions()).extracting("paused").containsExactly(true, false);
        bus.monitor().resume("billing");
        assertThat(next(orders)).isEqualTo("m");
    }

    @Test
    void inCapModeItWritesWhatDotNetReads() throws Exception {
        var dotNet = fixture.channel();
        String queue = fixture.prefix + ".dotnet.v2";
        dotNet.exchangeDeclare("cap.default.router.v2", "topic", true);
        dotNet.queueDeclare(queue, true, false, false, Map.of("x-message-ttl", 864000000));
        dotNet.queueBind(queue, "cap.default.router.v2", "shop.orders.placed");
        var bus = fixture.bus(
                        fixture.builder().cap(Cap.DEFAULT.withVersion("v2").withTopicPrefix("shop")))
                .start();

        String id = bus.publish(Message.of("orders.placed", new Order("o7", 12)).replyTo("orders.billed"));

        var message = dotNet.basicGet(queue, true);
        var headers = new HashMap<String, String>();
        message.getProps().getHeaders().forEach((name, value) -> headers.put(name, value.toString()));
        assertThat(new String(message.getBody(), UTF_8)).contains("\"OrderId\":\"o7\"", "\"Amount\":12");
        assertThat(Long.parseLong(id)).isPositive();
        assertThat(headers.remove("cap-senttime")).matches("\\d\\d/\\d\\d/\\d{4} \\d\\d:\\d\\d:\\d\\d");
        assertThat(headers)
                .isEqualTo(Map.of(
                        "waypost-id",
                        id,
                        "cap-msg-id",
                        id,
                        "cap-msg-name",
                        "shop.orders.placed",
                        "cap-msg-type",
                        "Order",
                        "cap-corr-id",
                        id,
                        "cap-corr-seq",
                        "0",
                        "cap-callback-name",
                        "orders.billed"));
        assertThatThrownBy(() -> bus.publish(Message.of("orders.placed", "m").id("9223372036854775808")))
                .hasMessageContaining("decimal 64-bit");
    }

    @Test
    void inCapModeItSharesAQueueWithDotNetAndRetriesAndReplies() throws Exception {
        var dotNet = fixture.channel();
        dotNet.queueDeclare(fixture.prefix + ".billing.v1", true, false, false, Map.of("x-message-ttl", 864000000));
        var bus = fixture.bus(fixture.builder().cap(Cap.DEFAULT)).start();
        var replies = new LinkedBlockingQueue<Delivery<Order>>();
        bus.subscribe("billed", "shop", Order.class, replies::add);
        bus.subscribe(Subscription.to("placed", Order.class)
                .group("billing")
                .retry(Retry.fixed(3, Duration.ofMillis(10)))
                .respond(it -> {
                    if (it.attempt() < 3) {
                        throw new IOException("not yet");
                    }
                    return it.payload();
                }));

        for (String callback : Arrays.asList(null, "billed")) {
            var headers = new HashMap<String, Object>(Map.of(
                    "cap-msg-id",
                    callback == null ? "41" : "42",
                    "cap-msg-name",
                    fixture.prefix + ".placed",
                    "cap-corr-seq",
                    "4",
                    "cap-delaytime",
                    "1.00:00:00"));
            headers.put("cap-callback-name", callback);
            dotNet.basicPublish(
                    "cap.default.router",
                    fixture.prefix + ".placed",
                    new AMQP.BasicProperties.Builder().headers(headers).build(),
                    "{\"OrderId\":\"o7\",\"amount\":12,\"More\":1}".getBytes(UTF_8));
        }

        var reply = next(replies);
        assertThat(reply.payload()).isEqualTo(new Order("o7", 12));
        assertThat(reply.correlationId()).isEqualTo("42");
        assertThat(reply.header("cap-corr-seq")).isEqualTo("5");
    }
}

package dev.waypost.bus;

import static dev.waypost.bus.BusFixture.await;
import static dev.waypost.bus.BusFixture.collect;
import static dev.waypost.bus.BusFixture.effect;
import static dev.waypost.bus.BusFixture.next;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.junit.WaypostExtension;
import java.io.IOException;
import java.lang.reflect.Type;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SubscriptionTest {
    @RegisterExtension
    static final WaypostExtension WAYPOST = WaypostExtension.create();

    @RegisterExtension
    final BusFixture fixture = new BusFixture(WAYPOST::amqpUri);

    record Line(String item, LocalDate day) {}

    record Basket(List<Line> lines) {}

    private static Subscription.Builder<String> orders() {
        return Subscription.to("orders", String.class).group("billing");
    }

    @Test
    void runsAsManyHandlersAtOnceAsItsConcurrency() throws Exception {
        var bus = fixture.bus();
        var release = new CountDownLatch(1);
        bus.subscribe(orders().concurrency(3).handle(it -> release.await()));

        IntStream.range(0, 6).forEach(i -> bus.publish("orders", "m"));

        await().during(Duration.ofMillis(100))
                .until(() -> bus.monitor().subscriptions().get(0).running() == 3);
        release.countDown();
    }

    @Test
    void subscriptionsOfOneGroupEachGetTheirOwnTopicsAndTypes() throws Exception {
        var bus = fixture.bus(fixture.builder());
        var received = new LinkedBlockingQueue<Object>();
        Type listOfLines = Basket.class.getRecordComponents()[0].getGenericType();
        bus.subscribe(Subscription.<List<Line>>to("lines", listOfLines)
                .group("billing")
                .handle(it -> received.add(it.payload())));
        bus.subscribe(orders().alsoTo("returns").handle(it -> received.add(it.payload())));
        bus.start();
        var lines = List.of(new Line("tea", LocalDate.of(2026, 1, 2)));

        bus.publish(Message.of("lines", lines).key("k"));
        bus.publish(Message.of("returns", "m").key("k"));

        assertThat(List.of(next(received), next(received))).containsExactly(lines, "m");
        assertThatThrownBy(() -> collect(bus, "more", "billing")).hasMessageContaining("before start()");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "null", "{\"item\":", "[1]", "{} {}"})
    void anUnreadablePayloadGoesStraightToTheDeadQueueWithTheCause(String body) throws Exception {
        var dead = new LinkedBlockingQueue<DeadLetter>();
        var bus = fixture.bus(fixture.builder().onDead(dead::add)).start();
        bus.subscribe("lines", "billing", Line.class, it -> {});

        bus.publish("lines", body.getBytes(UTF_8));

        var letter = next(dead);
        assertThat(letter.attempts()).isEqualTo(1);
        assertThat(letter.body()).asString(UTF_8).isEqualTo(body);
        assertThat(letter.cause()).hasMessageStartingWith("The payload cannot be read as " + Line.class.getName());
    }

    @Test
    void messagesOfAPlainClientNeedNoIdAndAreNotTakenForEachOther() throws Exception {
        var bus = fixture.bus(fixture.database(DatabaseServer.POSTGRESQL));
        var received = collect(bus, "#", "billing");
        var channel = fixture.channel();

        channel.basicPublish("waypost.bus", fixture.prefix + ".orders", null, "\"a\"".getBytes(UTF_8));
        channel.basicPublish("waypost.bus", fixture.prefix + ".nul\0", null, "\"b\"".getBytes(UTF_8));

        assertThat(List.of(next(received), next(received))).containsExactly("a", "b");
        await().until(() -> bus.monitor().handled(10).size() == 2);
    }

    @Test
    void withAckModeNoneAFailureIsNotRetried() throws Exception {
        var bus = fixture.bus();
        var runs = new LinkedBlockingQueue<String>();
        bus.subscribe(orders().ackMode(AckMode.NONE)
                .retry(Retry.fixed(5, Duration.ZERO))
                .handle(it -> {
                    runs.add(it.payload());
                    throw new IOException("lost");
                }));

        Stream.of("a", "b")
                .forEach(payload -> bus.publish(Message.of("orders", payload).key("k")));

        assertThat(List.of(next(runs), next(runs))).containsExactly("a", "b");
    }

    @Test
    void interceptorsWrapBothSidesInOrderAndCannotHideAFailure() throws Exception {
        var log = new LinkedBlockingQueue<String>();
        Function<String, Interceptor> interceptor = name -> new Interceptor() {
            @Override
            public void publish(Message message, Consumer<Message> next) {
                next.accept(message.header("via", message.headers().getOrDefault("via", "") + name));
            }

            @Override
            public void handle(Delivery<?> delivery, Next next) {
                log.add(name);
                try {
                    next.proceed();
                } catch (Exception e) {
                    log.add("swallowed");
                }
            }
        };
        var bus = fixture.bus(
                        fixture.builder().interceptor(interceptor.apply("A")).interceptor(interceptor.apply("B")))
                .start();
        bus.subscribe(
                orders().retry(Retry.NEVER).onDead(letter -> log.add("dead")).handle(it -> {
                    log.add(it.header("via"));
                    throw new IOException("no");
                }));

        bus.publish("orders", "m");

        await().untilAsserted(() -> assertThat(log).containsExactly("A", "B", "AB", "swallowed", "dead"));
    }

    @Test
    void closingFinishesWhatIsRunningAndGivesBackTheRestUncounted() throws Exception {
        var database = fixture.database(DatabaseServer.H2);
        var bus = fixture.bus(database);
        var followUps = collect(fixture.bus(), "invoices", "mail");
        var release = new CountDownLatch(1);
        bus.subscribe(orders().handle(it -> {
            release.await();
            bus.publish("invoices", it.payload());
        }));
        Stream.of("running", "prefetched").forEach(payload -> fixture.bus().publish("orders", payload));
        await().until(() -> bus.monitor().subscriptions().get(0).running() == 1);

        var closing = CompletableFuture.runAsync(bus::close);
        var channel = fixture.channel();
        await().until(() -> channel.consumerCount(fixture.prefix + ".billing") == 0);
        assertThat(closing).isNotDone();
        release.countDown();
        closing.get();

        assertThat(next(followUps)).isEqualTo("running");
        var successor = new LinkedBlockingQueue<String>();
        fixture.bus().subscribe(orders().handle(it -> successor.add(it.payload() + " " + it.attempt())));
        assertThat(next(successor)).isEqualTo("prefetched 1");
    }

    @Test
    void aHandlerThatOutlastsTheShutdownIsRolledBackEvenIfItSwallowsTheInterrupt() throws Exception {
        var database = fixture.database(DatabaseServer.H2);
        var bus = fixture.bus(fixture.builder(database).shutdownTimeout(Duration.ZERO))
                .start();
        var begun = new CountDownLatch(1);
        bus.subscribe(orders().retry(Retry.NEVER).handle(it -> {
            effect(it.connection(), "half done");
            begun.countDown();
            assertThatThrownBy(new CountDownLatch(1)::await).isInstanceOf(InterruptedException.class);
        }));
        bus.publish("orders", "m");
        begun.await();

        bus.close();

        assertThat(database.count("effects")).isZero();
        assertThat(next(collect(fixture.bus(database), "orders", "billing"))).isEqualTo("m");
    }

    @Test
    void aDeletedQueueIsDeclaredAgain() throws Exception {
        var bus = fixture.bus(fixture.database(DatabaseServer.H2));
        var received = collect(bus, "orders", "billing");

        fixture.channel().queueDelete(fixture.prefix + ".billing");
        bus.publish("orders", "m");

        assertThat(next(received)).isEqualTo("m");
    }

    record Fragile(String item) {
        static final AtomicInteger READINGS = new AtomicInteger();

        Fragile {
            if (READINGS.incrementAndGet() == 1) {
                throw new OutOfMemoryError("just now");
            }
        }
    }

    @Test
    void anErrorWhileReadingIsNotThePayloadsFault() throws Exception {
        var bus = fixture.bus();
        var attempts = new LinkedBlockingQueue<Integer>();
        bus.subscribe(Subscription.to("lines", Fragile.class)
                .group("billing")
                .retry(Retry.fixed(2, Duration.ZERO))
                .handle(it -> attempts.add(it.attempt())));

        bus.publish("lines", Map.of("item", "tea"));

        assertThat(next(attempts)).isEqualTo(2);
    }

    @Test
    void aFailureThatCannotEvenBeDescribedStillBringsTheMessageBack() throws Exception {
        var bus = fixture.bus();
        var attempts = new LinkedBlockingQueue<Integer>();
        bus.subscribe(orders().retry(Retry.NEVER).handle(it -> {
            if (it.attempt() == 1) {
                throw new IOException() {
                    @Override
                    public String getMessage() {
                        throw new IllegalStateException("no words");
                    }
                };
            }
            attempts.add(it.attempt());
        }));

        bus.publish("orders", "m");

        assertThat(next(attempts)).isEqualTo(2);
    }

    @Test
    void aHeaderPassedOnFromCapDoesNotReplaceTheId() throws Exception {
        var bus = fixture.bus();
        var ids = new LinkedBlockingQueue<String>();
        bus.subscribe(orders().handle(it -> ids.add(it.id())));

        bus.publish(Message.of("orders", "m").id("own").header("cap-msg-id", "7"));

        assertThat(next(ids)).isEqualTo("own");
    }
}

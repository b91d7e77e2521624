package dev.waypost.bus;

import static dev.waypost.bus.BusFixture.await;
import static dev.waypost.bus.BusFixture.collect;
import static dev.waypost.bus.BusFixture.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.junit.WaypostExtension;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OnWaypostTest extends BrokerContract {
    @RegisterExtension
    static final WaypostExtension WAYPOST = WaypostExtension.create();

    @Override
    URI broker() {
        return WAYPOST.amqpUri();
    }

    @Test
    void tagsFilterByAnyOrAll() throws Exception {
        var bus = fixture.bus();
        var any = new LinkedBlockingQueue<String>();
        var all = new LinkedBlockingQueue<String>();
        bus.subscribe(orders().group("any").anyTag("vip", "eu").handle(it -> any.add(it.payload())));
        bus.subscribe(orders().group("all").allTags("vip", "eu").handle(it -> all.add(it.payload())));

        assertThatThrownBy(() -> bus.publish(Message.of("orders", "none").tags("us")))
                .hasMessageContaining("No subscriber");
        bus.publish(Message.of("orders", "one").tags("vip"));
        bus.publish(Message.of("orders", "both").tags("eu", "vip"));

        assertThat(List.of(next(any), next(any), next(all))).containsExactly("one", "both", "both");
    }

    @Test
    void aRateLimitHoldsOverAllInstancesAndChangesWithTheNextDeployment() {
        var handled = new AtomicInteger();
        var instances = List.of(fixture.bus(), fixture.bus());
        instances.forEach(bus -> bus.subscribe(
                orders().concurrency(2).rateLimit(5, Duration.ofHours(1)).handle(it -> handled.incrementAndGet())));

        IntStream.range(0, 20).forEach(i -> instances.get(0).publish("orders", "m"));
        await().during(Duration.ofMillis(400)).until(() -> handled.get() == 5);
        instances.forEach(Bus::close);
        fixture.bus()
                .subscribe(orders().concurrency(4)
                        .retry(Retry.NEVER)
                        .rateLimit(5, Duration.ofMillis(50))
                        .handle(it -> handled.incrementAndGet()));

        await().until(() -> handled.get() == 20);
    }

    @Test
    void environmentsShareABrokerWithoutMeeting() throws Exception {
        var ours = fixture.bus();
        var theirs =
                fixture.bus(fixture.builder().prefix(fixture.prefix + "other")).start();
        var byUs = new LinkedBlockingQueue<String>();
        ours.subscribe("#", "billing", String.class, it -> byUs.add(it.id() + " " + it.topic()));
        var byThem = collect(theirs, "#", "billing");

        theirs.publish(Message.of("orders", "theirs").id("7").delay(Duration.ofMillis(700)));
        ours.publish(Message.of("orders", "ours").id("7").delay(Duration.ofMillis(800)));
        theirs.cancel("7");

        assertThat(next(byUs)).isEqualTo("7 orders");
        assertThat(byThem).isEmpty();
    }

    @Test
    void aDelayedMessageThatIsCancelledWhileItHasNoSubscriberNeverComes() {
        var database = fixture.database(DatabaseServer.H2);
        var bus = fixture.bus(database);
        bus.publish(Message.of("orders", "m").id("7").delay(Duration.ofMillis(1)));
        await().until(() -> bus.monitor().backlog().stuck() == 1);

        bus.cancel("7");

        await().until(() -> database.count("waypost_outbox") == 0);
        assertThat(bus.monitor().sent(10)).isEmpty();
    }

    @Test
    void aMessageThatKeepsKillingItsProcessDiesWithoutAnotherRun() throws Exception {
        var first = fixture.bus();
        collect(first, "orders", "billing");
        first.close();
        fixture.bus().publish("orders", "poison");
        var channel = fixture.channel();
        for (int i = 0; i < 50; i++) {
            channel.basicReject(
                    channel.basicGet(fixture.prefix + ".billing", false)
                            .getEnvelope()
                            .getDeliveryTag(),
                    true);
        }

        var dead = new LinkedBlockingQueue<DeadLetter>();
        fixture.bus().subscribe(orders().onDead(dead::add).handle(it -> {}));

        assertThat(next(dead).cause()).hasMessageContaining("delivered 50 times");
    }

    @Test
    void aLongHandlerKeepsItsDeliveryAndThoseBehindIt() throws Exception {
        var bus = fixture.bus(fixture.builder().deliveryTimeout(Duration.ofSeconds(1)))
                .start();
        var runs = new CopyOnWriteArrayList<String>();
        var release = new CountDownLatch(1);
        bus.subscribe(orders().handle(it -> {
            runs.add(it.payload() + " " + it.attempt());
            release.await();
        }));

        Stream.of("long", "next").forEach(payload -> bus.publish("orders", payload));
        await().during(Duration.ofMillis(2200)).until(() -> runs.size() == 1);
        release.countDown();

        await().untilAsserted(() -> assertThat(runs).containsExactly("long 1", "next 1"));
    }
}

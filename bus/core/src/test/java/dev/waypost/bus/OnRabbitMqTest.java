package dev.waypost.bus;

import static dev.waypost.bus.BusFixture.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.bus.fixture.RabbitServer;
import dev.waypost.bus.fixture.TcpProxy;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

class OnRabbitMqTest extends BrokerContract {
    @Override
    URI broker() {
        return RabbitServer.uri();
    }

    @Test
    void aFeatureThatNeedsWaypostFailsTheStartByName() {
        var tagged = fixture.bus(fixture.builder());
        tagged.subscribe(orders().anyTag("vip").handle(it -> {}));
        var paced = fixture.bus(fixture.builder());
        paced.subscribe(orders().rateLimit(1, Duration.ofSeconds(1)).handle(it -> {}));
        var ordered = fixture.bus(fixture.builder().require(Feature.ORDER_BY_KEY));
        var checking = fixture.bus(fixture.builder());
        checking.checker("shop", question -> Checker.Verdict.UNKNOWN);

        assertThatThrownBy(checking::start)
                .hasMessageStartingWith("Two-phase publish (for the checker shop) needs Waypost");
        assertThatThrownBy(tagged::start)
                .hasMessageMatching("A tag filter \\(in billing:orders\\) needs Waypost, but .* is RabbitMQ");
        assertThatThrownBy(paced::start).hasMessageStartingWith("A rate limit (in billing:orders) needs Waypost");
        assertThatThrownBy(ordered::start).hasMessageStartingWith("Order by key needs Waypost");
    }

    @Test
    void aPublishThatNeedsWaypostFailsByName() {
        var database = fixture.database(DatabaseServer.H2);
        var bus = fixture.bus(fixture.builder(database));
        BusFixture.collect(bus, "orders", "billing");
        bus.publish(Message.of("orders", "before the broker was known").key("k"));
        bus.start();

        assertThatThrownBy(() -> bus.publish(Message.of("orders", "m").key("k")))
                .hasMessageStartingWith("Order by key needs Waypost");
        assertThatThrownBy(() -> fixture.bus().cancel("a"))
                .hasMessageContaining("Cancelling without a database needs Waypost");
        BusFixture.await()
                .untilAsserted(() ->
                        assertThat(bus.monitor().waiting(1).get(0).error()).startsWith("Order by key needs Waypost"));
    }

    @Test
    void aQuorumQueueDropsNoMessageHoweverOftenItsInstancesEnd() throws Exception {
        var settings = fixture.builder().broker(RabbitServer.quorumHost()).shutdownTimeout(Duration.ZERO);
        var begun = new LinkedBlockingQueue<String>();

        for (int i = 0; i < 25; i++) {
            try (var bus = fixture.bus(settings).start()) {
                bus.subscribe(orders().handle(it -> {
                    begun.add(it.payload());
                    new CountDownLatch(1).await();
                }));
                if (i == 0) {
                    bus.publish("orders", "m");
                }
                assertThat(next(begun)).isEqualTo("m");
            }
        }
    }

    @Test
    void aQuorumQueueDropsNoDeadLetterHoweverOftenItIsLookedThrough() throws Exception {
        var bus = fixture.bus(fixture.builder(fixture.database(DatabaseServer.POSTGRESQL))
                        .broker(RabbitServer.quorumHost()))
                .start();
        var dead = new LinkedBlockingQueue<DeadLetter>();
        bus.subscribe(
                orders().retry(Retry.fixed(2, Duration.ZERO)).onDead(dead::add).handle(it -> {
                    throw new IOException("no");
                }));
        for (String id : List.of("passed over", "retried")) {
            bus.publish(Message.of("orders", "m").id(id));
            next(dead);
        }

        for (int i = 0; i <= 25; i++) {
            String id = i < 25 ? "retried" : "passed over";
            assertThat(bus.monitor()
                            .retry(bus.monitor()
                                    .search(Search.failed().id(id), 1)
                                    .get(0)
                                    .ref()))
                    .isTrue();
            assertThat(next(dead).id()).isEqualTo(id);
        }
    }

    @Test
    void aFailedMessageThatCannotBeCopiedIsHeldWhileItsGroupGoesOn() throws Exception {
        var proxy = fixture.closeLater(new TcpProxy(broker()));
        var bus = fixture.bus(fixture.builder().broker(proxy.uri())).start();
        var runs = new LinkedBlockingQueue<String>();
        bus.subscribe(orders().retry(Retry.fixed(2, Duration.ZERO)).handle(it -> {
            runs.add(it.payload() + " " + it.attempt());
            if (it.payload().equals("fails")) {
                throw new IOException("no");
            }
        }));
        proxy.refuseNewConnections(true);
        proxy.cutFirstConnection();
        var publisher = fixture.bus();

        for (String payload : List.of("fails", "passes", "passes too")) {
            publisher.publish("orders", payload);
            assertThat(next(runs)).isEqualTo(payload + " 1");
        }

        proxy.refuseNewConnections(false);
        assertThat(next(runs)).isEqualTo("fails 2");
    }
}

package dev.waypost.bus;

import static dev.waypost.bus.BusFixture.await;
import static dev.waypost.bus.BusFixture.collect;
import static dev.waypost.bus.BusFixture.next;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.junit.WaypostExtension;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class HungHandlerTest {
    @RegisterExtension
    static final WaypostExtension WAYPOST = WaypostExtension.create();

    @RegisterExtension
    final BusFixture fixture = new BusFixture(WAYPOST::amqpUri);

    private final CompletableFuture<String> end = new CompletableFuture<>();

    private static Subscription.Builder<String> orders() {
        return Subscription.to("orders", String.class).group("billing");
    }

    @Test
    void whatWaitsBehindAHungHandlerGoesToAHealthyInstance() throws Exception {
        var database = fixture.database(DatabaseServer.POSTGRESQL);
        var hung = fixture.bus(fixture.builder(database).deliveryTimeout(Duration.ofSeconds(2)))
                .start();
        fixture.closeLater(() -> end.complete(""));
        var byHung = new LinkedBlockingQueue<String>();
        hung.subscribe(orders().handle(it -> byHung.add(end.join() + it.payload())));
        var publisher = fixture.bus();
        IntStream.range(0, 6).forEach(i -> publisher.publish("orders", "m" + i));
        await().until(() -> hung.monitor().subscriptions().get(0).running() == 1);

        var healthy = fixture.bus(database);
        var byHealthy = collect(healthy, "orders", "billing");

        await().until(() -> byHealthy.size() == 5);
        healthy.close();
        end.complete("");
        publisher.publish("orders", "recovered");
        await().until(() -> byHung.contains("recovered"));
    }

    @Test
    void anAttemptThatIgnoresItsTimeoutIsUndoneAndRepeatedOnAnotherThread() throws Exception {
        var database = fixture.database(DatabaseServer.POSTGRESQL);
        var bus = fixture.bus(database);
        fixture.closeLater(() -> end.complete(""));
        var events = BusFixture.events(bus);
        var hangs = new AtomicBoolean(true);
        bus.subscribe(orders().timeout(Duration.ofSeconds(1))
                .retry(Retry.fixed(40, Duration.ZERO))
                .handle(it -> {
                    boolean first = hangs.getAndSet(false);
                    BusFixture.effect(it.connection(), first ? "hung" : "repeated");
                    if (first) {
                        end.join();
                    }
                }));

        bus.publish("orders", "m");

        await().until(() -> database.count("effects") > 0 && events.contains(Event.Kind.FAILED));
        end.complete("");
        await().until(() -> bus.monitor().subscriptions().get(0).running() == 0);
        assertThat(database.column("select what from effects")).containsExactly("repeated");
    }

    @Test
    void anAckThatNeverComesTimesOut() throws Exception {
        var dead = new LinkedBlockingQueue<DeadLetter>();
        var bus = fixture.bus(fixture.builder().handlerTimeout(Duration.ofMillis(100)))
                .start();
        bus.subscribe(orders().ackMode(AckMode.MANUAL)
                .retry(Retry.NEVER)
                .onDead(dead::add)
                .handle(it -> {}));

        bus.publish("orders", "m");

        assertThat(next(dead).cause()).hasMessageContaining("did not finish within");
    }
}

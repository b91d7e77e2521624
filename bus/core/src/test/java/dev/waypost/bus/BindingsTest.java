package dev.waypost.bus;

import static dev.waypost.bus.BusFixture.await;
import static dev.waypost.bus.BusFixture.collect;
import static dev.waypost.bus.BusFixture.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.Waypost;
import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.junit.WaypostExtension;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class BindingsTest {
    @RegisterExtension
    static final WaypostExtension WAYPOST = WaypostExtension.create();

    @RegisterExtension
    final BusFixture fixture = new BusFixture(WAYPOST::amqpUri);

    @Test
    void anInstanceWithOtherHandlersStaysBoundWhileItIsAwayAndIsShownAsMissing() throws Exception {
        var database = fixture.database(DatabaseServer.POSTGRESQL);
        var worker = fixture.bus(database);
        collect(worker, "reports", "shop");
        await().until(() -> database.count("waypost_bindings") == 1);
        var web = fixture.bus(database);
        var carts = collect(web, "carts", "shop");
        await().until(() -> database.count("waypost_bindings") == 2);
        assertThat(web.monitor().unhandledBindings()).isEmpty();

        worker.close();
        database.execute("update waypost_bindings set handled_at = 0 where topic = 'reports'");
        Stream.of("reports", "carts").forEach(topic -> web.publish(topic, "m"));

        assertThat(web.monitor().unhandledBindings()).containsExactly(Binding.of("shop", "reports"));
        assertThat(next(carts)).isEqualTo("m");
        assertThat(next(collect(fixture.bus(database), "reports", "shop"))).isEqualTo("m");
        await().until(() -> web.monitor().unhandledBindings().isEmpty());
    }

    @Test
    void anUnboundFilterGoesFromTheListAndWhatItLeftHoldsNoKey() throws Exception {
        var database = fixture.database(DatabaseServer.POSTGRESQL);
        var before = fixture.bus(database);
        before.subscribe(Subscription.to("orders", String.class)
                .group("shop")
                .anyTag("us")
                .handle(it -> {}));
        await().until(() -> database.count("waypost_bindings") == 1);
        before.close();
        database.execute("update waypost_bindings set handled_at = 0");
        fixture.bus().publish(Message.of("orders", "left over").tags("us").key("k"));
        var bus = fixture.bus(fixture.builder(database));
        var received = new LinkedBlockingQueue<String>();
        bus.subscribe(Subscription.to("orders", String.class)
                .group("shop")
                .anyTag("eu")
                .handle(it -> received.add(it.payload())));

        bus.unbind(Binding.of("shop", "orders").anyTag("us"));
        bus.start().publish(Message.of("orders", "new").tags("eu").key("k"));

        assertThat(next(received)).isEqualTo("new");
        await().untilAsserted(() -> assertThat(bus.monitor().backlog())
                .extracting("failed", "heldKeys")
                .containsExactly(1L, 0L));
        assertThat(bus.monitor().unhandledBindings()).isEmpty();
        assertThatThrownBy(() -> fixture.bus().publish(Message.of("orders", "m").tags("us")))
                .hasMessageContaining("No subscriber");
        assertThatThrownBy(() -> bus.unbind(Binding.of("other", "orders")))
                .hasMessageContaining("no subscription in the group");
    }

    @Test
    void permissionsForItsOwnQueuesAndTheExchangeAreEnough(@TempDir Path folder) throws Exception {
        var definitions = Files.writeString(folder.resolve("definitions.json"), """
                {"users": [{"name": "billing", "password": "secret", "tags": ""}],
                 "permissions": [{"user": "billing", "vhost": "/", "configure": "%1$s", "write": "%1$s", "read": "%1$s"}]}
                """.formatted("billing|^waypost.bus$"));
        var broker = fixture.closeLater(Waypost.builder()
                .dataDirectory(folder.resolve("data"))
                .amqpPort(0)
                .httpPort(0)
                .definitions(definitions)
                .start());
        var address =
                URI.create("amqp://billing:secret@127.0.0.1:" + broker.amqpUri().getPort());
        var bus = fixture.bus(fixture.builder(fixture.database(DatabaseServer.POSTGRESQL))
                        .broker(address))
                .start();
        var dead = new LinkedBlockingQueue<DeadLetter>();
        Function<String, Subscription.Builder<Integer>> orders =
                group -> Subscription.to("orders", Integer.class).group(group).onDead(dead::add);
        bus.subscribe(
                orders.apply("billing").rateLimit(100, Duration.ofSeconds(1)).handle(it -> {}));
        bus.subscribe(orders.apply("billing-cache").broadcast().handle(it -> {}));

        bus.publish(Message.of("orders", "no number").key("k"));
        next(dead);
        next(dead);

        assertThat(bus.monitor()
                        .retryAll(bus.monitor().failed(10).stream()
                                .map(Monitor.Entry::ref)
                                .toList()))
                .isEqualTo(2);
        assertThat(List.of(next(dead), next(dead)))
                .extracting("group")
                .containsExactlyInAnyOrder("billing", "billing-cache");
    }
}

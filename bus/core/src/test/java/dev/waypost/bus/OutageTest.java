package dev.waypost.bus;

import static dev.waypost.bus.BusFixture.await;
import static dev.waypost.bus.BusFixture.collect;
import static dev.waypost.bus.BusFixture.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.Waypost;
import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.bus.fixture.ReservedPorts;
import dev.waypost.bus.fixture.TcpProxy;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class OutageTest {
    @TempDir
    Path data;

    private URI uri;

    @RegisterExtension
    final BusFixture fixture = new BusFixture(() -> uri);

    private Waypost startBroker(int port) {
        var broker = fixture.closeLater(Waypost.builder()
                .dataDirectory(data)
                .minFreeDisk(0)
                .amqpPort(port)
                .start());
        uri = broker.amqpUri();
        return broker;
    }

    @Test
    void anApplicationStartsAndCommitsWithoutTheBrokerAndCatchesUp() throws Exception {
        startBroker(ReservedPorts.take()).close();
        var bus = fixture.bus(fixture.builder(fixture.database(DatabaseServer.H2)));
        var received = collect(bus, "orders", "billing");

        bus.start();
        Stream.of("a", "b")
                .forEach(payload -> bus.publish(Message.of("orders", payload).key("k")));

        assertThat(bus.monitor().broker().problem())
                .contains("Cannot connect to the broker at 127.0.0.1:" + uri.getPort());
        assertThat(bus.monitor().subscriptions().get(0).consuming()).isFalse();
        assertThat(bus.monitor().backlog().waiting()).isEqualTo(2);
        startBroker(uri.getPort());
        assertThat(List.of(next(received), next(received))).containsExactly("a", "b");
        assertThat(bus.monitor().broker()).extracting("connected", "product").containsExactly(true, "Waypost");
    }

    @Test
    void aDirectPublishFailsDuringAnOutageAndWorksAfterIt() throws Exception {
        var broker = startBroker(ReservedPorts.take());
        var bus = fixture.bus();
        var received = collect(bus, "orders", "billing");

        broker.close();
        assertThatThrownBy(() -> bus.publish("orders", "lost"))
                .isInstanceOf(BusException.class)
                .hasMessageContaining("was not confirmed");
        startBroker(uri.getPort());
        await().until(() -> bus.monitor().broker().connected());
        bus.publish("orders", "m");

        assertThat(next(received)).isEqualTo("m");
    }

    @Test
    void aBrokerThatBlocksPublishersHoldsUpNeitherCommitsNorClosing() {
        var full = fixture.closeLater(Waypost.builder()
                .dataDirectory(data)
                .minFreeDisk(1L << 50)
                .amqpPort(0)
                .start());
        uri = full.amqpUri();
        var database = fixture.database(DatabaseServer.H2);
        var bus = fixture.bus(fixture.builder(database).lease(Duration.ofSeconds(1)))
                .start();

        IntStream.range(0, 20).forEach(i -> bus.publish("orders", "x".repeat(1 << 20)));
        await().until(() -> String.valueOf(bus.monitor().broker().problem()).contains("blocks publishers"));
        await().atMost(Duration.ofSeconds(8)).until(() -> {
            bus.close();
            return true;
        });

        assertThat(database.count("waypost_outbox")).isEqualTo(20);
    }

    @Test
    void theNextNodeIsTriedWhenOneIsDown() {
        var down = startBroker(ReservedPorts.take());
        var downUri = uri;
        down.close();
        startBroker(ReservedPorts.take());

        var bus = fixture.bus(fixture.builder().broker(downUri, URI.create(uri + "/")))
                .start();

        assertThat(bus.monitor().broker().connected()).isTrue();
    }

    @Test
    void aWrongPasswordOrVirtualHostFailsTheStart() {
        String address =
                "127.0.0.1:" + startBroker(ReservedPorts.take()).amqpUri().getPort();

        assertThatThrownBy(fixture.bus(fixture.builder().broker(URI.create("amqp://guest:hunter2@" + address)))::start)
                .hasMessageContaining("ACCESS_REFUSED")
                .hasMessageNotContaining("hunter2");
        assertThatThrownBy(fixture.bus(fixture.builder().broker(URI.create("amqp://" + address + "/nowhere")))::start)
                .hasMessageContaining("nowhere");
    }

    @Test
    void aFrozenBrokerHoldsUpNeitherSendersNorClosing() throws Exception {
        var proxy = fixture.closeLater(
                new TcpProxy(startBroker(ReservedPorts.take()).amqpUri()));
        var database = fixture.database(DatabaseServer.H2);
        var bus = fixture.bus(fixture.builder(database).broker(proxy.uri()).lease(Duration.ofSeconds(2)))
                .start();
        var received = collect(bus, "orders", "billing");
        bus.publish("orders", "opens a channel");
        next(received);
        var events = BusFixture.events(bus);

        proxy.freeze();
        bus.publish("orders", "more than the sockets hold".repeat(600_000));

        await().until(() -> events.contains(Event.Kind.UNSENT));
        CompletableFuture.runAsync(bus::close).get(60, TimeUnit.SECONDS);
        assertThat(database.count("waypost_outbox")).isEqualTo(1);
    }

    @Test
    void aMessageWaitsUntilTheApplicationsOwnGroupsAreBound() throws Exception {
        startBroker(ReservedPorts.take());
        var others = collect(fixture.bus(), "#", "audit");
        var channel = fixture.channel();
        String obstacle = channel.queueDeclare(fixture.prefix + ".billing", false, false, false, null)
                .getQueue();
        var bus = fixture.bus(fixture.database(DatabaseServer.H2));
        var own = collect(bus, "orders", "billing");

        bus.publish("orders", "for both");
        bus.publish("payments", "for the others");

        assertThat(next(others)).isEqualTo("for the others");
        await().untilAsserted(() ->
                assertThat(bus.monitor().waiting(1).get(0).error()).contains("billing is not bound yet"));
        channel.queueDelete(obstacle);
        assertThat(List.of(next(own), next(others))).containsOnly("for both");
    }
}

package dev.waypost.bus;

import static dev.waypost.bus.BusFixture.await;
import static dev.waypost.bus.BusFixture.collect;
import static dev.waypost.bus.BusFixture.next;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.junit.WaypostExtension;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class UnroutedTest {
    @RegisterExtension
    static final WaypostExtension WAYPOST = WaypostExtension.create();

    @RegisterExtension
    final BusFixture fixture = new BusFixture(WAYPOST::amqpUri);

    private static void publish(Bus bus, String topic, String... ids) {
        Stream.of(ids).forEach(id -> bus.publish(Message.of(topic, id).id(id).key("ann")));
    }

    @ParameterizedTest
    @EnumSource
    void anUnroutedEventStopsBlockingItsKeyAndIsThenSentOnlyByHand(DatabaseServer server) throws Exception {
        var bus = fixture.bus(fixture.database(server));
        var received = collect(bus, "user.disabled", "sso");
        publish(bus, "user.created", "created");
        publish(bus, "user.renamed", "renamed");

        publish(bus, "user.disabled", "disabled");

        assertThat(next(received)).isEqualTo("disabled");
        var late = collect(bus, "user.*", "audit");
        publish(bus, "user.created", "again");
        assertThat(next(late)).isEqualTo("again");
        var failed = bus.monitor().failed(10);
        assertThat(failed).extracting("payload").containsExactly("\"renamed\"", "\"created\"");
        assertThat(bus.monitor()
                        .retryAll(failed.stream().map(Monitor.Entry::ref).toList()))
                .isEqualTo(2);
        assertThat(List.of(next(late), next(late))).containsExactly("created", "renamed");
    }

    @Test
    void anEventThatNoTagFilterMatchesStopsBlockingItsKeyToo() throws Exception {
        var bus = fixture.bus(fixture.database(DatabaseServer.POSTGRESQL));
        var received = new LinkedBlockingQueue<String>();
        bus.subscribe(Subscription.to("users", String.class)
                .group("sso")
                .anyTag("eu")
                .handle(it -> received.add(it.payload())));

        Stream.of("us", "eu")
                .forEach(tag -> bus.publish(Message.of("users", tag).tags(tag).key("ann")));

        assertThat(next(received)).isEqualTo("eu");
    }

    @Test
    void eventsThatAllWaitForTheirFirstSubscriberKeepTheirOrder() throws Exception {
        var database = fixture.database(DatabaseServer.POSTGRESQL);
        var bus = fixture.bus(database);
        publish(bus, "user.created", "created");
        publish(bus, "user.disabled", "disabled");
        await().until(() -> database.count("waypost_outbox where route_hash is not null") == 2);

        var received = collect(fixture.bus(), "user.*", "sso");

        assertThat(List.of(next(received), next(received))).containsExactly("created", "disabled");
    }

    @Test
    void anEventWaitsOnlyForTheStatedTimeAndCanThenBeDiscarded() {
        var bus = fixture.bus(fixture.builder(fixture.database(DatabaseServer.POSTGRESQL))
                        .unroutedTimeout(Duration.ofMillis(300)))
                .start();
        publish(bus, "user.created", "first", "second");
        bus.publish("unkeyed", "m");
        bus.publish(Message.of("delayed", "m").delay(Duration.ofDays(1)));

        var failed = await().until(() -> bus.monitor().failed(10), list -> list.size() == 3);

        assertThat(failed).allMatch(entry -> entry.error().contains("No subscriber came"));
        assertThat(bus.monitor()
                        .discardAll(failed.stream().map(Monitor.Entry::ref).toList()))
                .isEqualTo(3);
        assertThat(bus.monitor().backlog()).extracting("waiting", "failed").containsExactly(1L, 0L);
    }

    @ParameterizedTest
    @EnumSource
    void discardingFromTheMiddleOfAKeyLetsNothingOvertake(DatabaseServer server) throws Exception {
        var database = fixture.database(server);
        var bus = fixture.bus(fixture.builder(database));
        var received = collect(bus, "users", "sso");
        publish(bus, "users", "first", "second", "third");

        assertThat(bus.monitor()
                        .discard(bus.monitor()
                                .search(Search.waiting().id("second"), 1)
                                .get(0)
                                .ref()))
                .isTrue();

        assertThat(database.column("select key_sequence from waypost_outbox order by 1"))
                .containsExactly("2", "3");
        bus.start();
        assertThat(List.of(next(received), next(received))).containsExactly("first", "third");
    }
}

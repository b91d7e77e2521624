package dev.waypost.bus;

import static dev.waypost.bus.BusFixture.await;
import static dev.waypost.bus.BusFixture.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.junit.WaypostExtension;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DeadLettersTest {
    @RegisterExtension
    static final WaypostExtension WAYPOST = WaypostExtension.create();

    @RegisterExtension
    final BusFixture fixture = new BusFixture(WAYPOST::amqpUri);

    private final Set<String> broken = ConcurrentHashMap.newKeySet();
    private final BlockingQueue<String> handled = new LinkedBlockingQueue<>();

    private Bus subscribed(BusBuilder settings, boolean deadHoldsKey) {
        var bus = fixture.bus(settings);
        bus.subscribe(Subscription.to("access", String.class)
                .group("sso")
                .retry(Retry.NEVER)
                .deadHoldsKey(deadHoldsKey)
                .handle(it -> {
                    if (broken.contains(it.payload())) {
                        throw new IOException("Cannot apply " + it.payload());
                    }
                    handled.add(it.payload());
                }));
        return bus.start();
    }

    private static void publish(Bus bus, String key, String... changes) {
        Stream.of(changes)
                .forEach(change ->
                        bus.publish(Message.of("access", change).id(change).key(key)));
    }

    private static List<String> failedRefs(Bus bus, int count) {
        return await().until(() -> bus.monitor().failed(10), list -> list.size() == count).stream()
                .map(Monitor.Entry::ref)
                .toList();
    }

    @ParameterizedTest
    @EnumSource
    void aDeadMessageHoldsItsKeyAndGoesFirstWhenItIsRetried(DatabaseServer server) throws Exception {
        var bus = subscribed(fixture.builder(fixture.database(server)), true);
        broken.add("grant");
        publish(bus, "ann", "grant", "revoke");
        var refs = failedRefs(bus, 1);
        publish(bus, "bob", "other");
        assertThat(next(handled)).isEqualTo("other");
        assertThat(bus.monitor().backlog().heldKeys()).isEqualTo(1);

        broken.clear();
        assertThat(bus.monitor().retryAll(refs)).isEqualTo(1);

        assertThat(List.of(next(handled), next(handled))).containsExactly("grant", "revoke");
        assertThat(bus.monitor().backlog()).extracting("failed", "heldKeys").containsExactly(0L, 0L);
    }

    @Test
    void withTheKeyFreeAnyLetterCanBeDiscardedAndTheRestAreRetriedInOrder() throws Exception {
        var bus = subscribed(fixture.builder(fixture.database(DatabaseServer.POSTGRESQL)), false);
        broken.addAll(List.of("v1", "v2", "v3", "v4"));
        publish(bus, "ann", "v1", "v2", "v3", "v4");
        var newestFirst = failedRefs(bus, 4);

        assertThat(bus.monitor().discard(newestFirst.get(1))).isTrue();
        assertThat(fixture.channel().messageCount(fixture.prefix + ".sso.dead")).isEqualTo(3);
        broken.clear();
        assertThat(bus.monitor().retryAll(newestFirst)).isEqualTo(3);

        assertThat(List.of(next(handled), next(handled), next(handled))).containsExactly("v1", "v2", "v4");
    }

    @Test
    void theListFollowsWhatIsInTheDeadQueue() throws Exception {
        var database = fixture.database(DatabaseServer.POSTGRESQL);
        var first = subscribed(fixture.builder(database), true);
        broken.addAll(List.of("removed", "unlisted", "unlisted too"));
        Stream.of("removed", "unlisted", "unlisted too").forEach(change -> {
            publish(first, change, change);
            await().until(() ->
                    !first.monitor().search(Search.failed().id(change), 1).isEmpty());
        });
        first.close();
        fixture.channel().basicGet(fixture.prefix + ".sso.dead", true);
        database.execute("delete from waypost_failed where message_id like 'unlisted%'");

        var second = subscribed(fixture.builder(database), true);

        await().untilAsserted(() -> assertThat(second.monitor().failed(10))
                .extracting("id", "holdsKey")
                .containsExactlyInAnyOrder(tuple("unlisted", true), tuple("unlisted too", true)));
        broken.clear();
        second.monitor()
                .retry(second.monitor()
                        .search(Search.failed().key("unlisted"), 1)
                        .get(0)
                        .ref());
        assertThat(next(handled)).isEqualTo("unlisted");
    }

    @ParameterizedTest
    @EnumSource
    void theListsAreSearchedAndKeepNoPayloadUnlessAsked(DatabaseServer server) throws Exception {
        var database = fixture.database(server);
        var bus = subscribed(fixture.builder(database), true);
        var monitor = bus.monitor();
        broken.addAll(List.of("50%", "500"));
        publish(bus, "a&b", "50%");
        publish(bus, "a", "500");
        publish(bus, "c", "fine");
        bus.publish(Message.of("nowhere", "m").id("stuck"));
        failedRefs(bus, 2);
        await().until(() -> monitor.handled(1).size() == 1
                && monitor.sent(9).size() == 3
                && monitor.backlog().stuck() == 1);
        Function<Search, List<String>> ids = search ->
                monitor.search(search, 10).stream().map(Monitor.Entry::id).toList();

        assertThat(ids.apply(Search.failed().text("APPLY 50%"))).containsExactly("50%");
        assertThat(ids.apply(Search.failed().key("a"))).containsExactly("500");
        assertThat(ids.apply(Search.failed().group("sso").topic("access").text("a&b")))
                .containsExactly("50%");
        assertThat(ids.apply(Search.failed().before(Instant.EPOCH))).isEmpty();
        assertThat(ids.apply(Search.sent().from(Instant.EPOCH).id("fine"))).containsExactly("fine");
        assertThat(ids.apply(Search.stuck().text("subscriber"))).containsExactly("stuck");
        assertThat(ids.apply(Search.stuck().group("' or 1=1 #"))).isEmpty();
        assertThat(database.count("waypost_history where octet_length(payload) > 0")
                        + database.count("waypost_failed where octet_length(payload) > 0"))
                .isZero();
        assertThat(monitor.handled(1).get(0))
                .extracting("payload", "payloadBytes")
                .containsExactly("", 6);
    }
}

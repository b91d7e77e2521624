package dev.waypost.bus;

import static dev.waypost.bus.BusFixture.await;
import static dev.waypost.bus.BusFixture.collect;
import static dev.waypost.bus.BusFixture.next;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import dev.waypost.Waypost;
import dev.waypost.bus.Checker.Verdict;
import dev.waypost.bus.fixture.DatabaseServer;
import dev.waypost.bus.fixture.ReservedPorts;
import dev.waypost.bus.fixture.TcpProxy;
import dev.waypost.bus.zone.BrokerGroup;
import dev.waypost.bus.zone.GroupFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class ZonesTest {
    @TempDir
    Path folder;

    @RegisterExtension
    final BusFixture fixture = new BusFixture(() -> URI.create("amqp://replaced"));

    private final Map<String, Waypost> brokers = new HashMap<>();

    /** Starts a broker, in the zone that its name begins with. */
    private BrokerGroup group(String name) {
        return BrokerGroup.of(
                name,
                name.replaceFirst("-.*", ""),
                start(name, ReservedPorts.take(), 0).amqpUri());
    }

    private Waypost start(String name, int port, long minFreeDisk) {
        var broker = fixture.closeLater(Waypost.builder()
                .dataDirectory(folder.resolve(name))
                .minFreeDisk(minFreeDisk)
                .amqpPort(port)
                .start());
        brokers.put(name, broker);
        return broker;
    }

    private void stop(BrokerGroup group, Bus... watching) {
        brokers.get(group.name()).close();
        for (var bus : watching) {
            await().until(() -> !state(bus, group).broker().connected());
        }
    }

    private void restart(BrokerGroup group) {
        start(group.name(), group.nodes().get(0).getPort(), 0);
    }

    private static Monitor.BrokerGroupState state(Bus bus, BrokerGroup group) {
        return bus.monitor().brokerGroups().stream()
                .filter(it -> it.name().equals(group.name()))
                .findFirst()
                .orElseThrow();
    }

    private BusBuilder withOutbox() {
        return fixture.builder(fixture.database(DatabaseServer.H2));
    }

    private Bus started(BusBuilder builder) {
        return fixture.bus(builder).start();
    }

    private Channel channel(BrokerGroup group) throws Exception {
        return fixture.channel(group.nodes().get(0));
    }

    /** A plain queue that keeps a copy of all that is published to the group. */
    private Supplier<List<String>> tap(BrokerGroup group) throws Exception {
        var channel = channel(group);
        channel.exchangeDeclare("waypost.bus", "topic", true);
        String queue = channel.queueDeclare().getQueue();
        channel.queueBind(queue, "waypost.bus", "#");
        var seen = new ArrayList<String>();
        return () -> {
            try {
                for (var got = channel.basicGet(queue, true); got != null; got = channel.basicGet(queue, true)) {
                    seen.add(new String(got.getBody(), UTF_8).replace("\"", ""));
                }
                return seen;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
    }

    private static void awaitWaiting(Bus bus, String reason) {
        await().untilAsserted(() -> assertThat(bus.monitor().waiting(100))
                .anySatisfy(entry -> assertThat(entry.error()).contains(reason)));
    }

    private static void publishMany(Bus bus, String topic, String payload, boolean keyed) {
        for (int i = 0; i < 40; i++) {
            bus.publish(keyed ? Message.of(topic, payload).key("k" + i) : Message.of(topic, payload));
        }
    }

    @Test
    void publishersSpreadOverTheirOwnZoneAndSubscribersHearAllZonesOrTheirOwn() throws Exception {
        BrokerGroup[] groups = {group("east-1"), group("east-2"), group("west-1")};
        var taps = List.of(tap(groups[0]), tap(groups[1]), tap(groups[2]));
        var everywhere = collect(started(fixture.builder().brokerGroups(groups).zone("west")), "orders", "audit");
        var westOnly = collect(
                started(fixture.builder().brokerGroups(groups).zone("west").ownZoneOnly(true)), "orders", "unit");
        var east = started(withOutbox().brokerGroups(groups).zone("east").failOver(true));

        publishMany(east, "orders", "unkeyed", false);
        publishMany(east, "orders", "keyed", true);
        await().until(() -> everywhere.size() == 80);
        started(fixture.builder().brokerGroups(groups).zone("west")).publish("orders", "western");

        assertThat(taps.get(0).get()).containsOnly("unkeyed", "keyed");
        assertThat(taps.get(1).get()).containsOnly("unkeyed", "keyed");
        assertThat(taps.get(2).get()).containsExactly("western");
        assertThat(next(westOnly)).isEqualTo("western");
        await().until(() -> everywhere.contains("western"));
    }

    @Test
    void inAZonesOutageUnkeyedMessagesFailOverIfAllowedAndKeyedOnesWait() throws Exception {
        BrokerGroup[] groups = {group("east-1"), group("west-1")};
        var inWest = tap(groups[1]);
        var subscriber = started(fixture.builder().brokerGroups(groups));
        var received = collect(subscriber, "orders", "billing");
        var allowed = started(withOutbox().brokerGroups(groups).zone("east").failOver(true));
        var confined = started(withOutbox().brokerGroups(groups).zone("east"));
        stop(groups[0], allowed, confined, subscriber);

        Stream.of("first", "second")
                .forEach(it -> allowed.publish(Message.of("orders", it).key("k")));
        confined.publish("orders", "confined");
        allowed.publish("orders", "crossed");

        assertThat(next(received)).isEqualTo("crossed");
        awaitWaiting(allowed, "The broker group east-1 is down");
        awaitWaiting(confined, "The broker group east-1 is down");
        assertThat(allowed.monitor().broker().connected()).isTrue();
        assertThat(confined.monitor().broker().connected()).isFalse();
        assertThat(subscriber.monitor().subscriptions().get(0).consuming()).isTrue();

        restart(groups[0]);
        assertThat(List.of(next(received), next(received), next(received)))
                .containsSubsequence("first", "second")
                .contains("confined");
        allowed.publish("orders", "home again");
        assertThat(next(received)).isEqualTo("home again");
        assertThat(inWest.get()).containsExactly("crossed");
    }

    @Test
    void aMessageDoesNotFailOverPastASubscriberOfItsOwnZone() {
        BrokerGroup[] groups = {group("east-1"), group("west-1")};
        collect(started(fixture.builder().brokerGroups(groups)), "orders", "audit");
        collect(started(fixture.builder().brokerGroups(groups).zone("east").ownZoneOnly(true)), "orders", "unit");
        var publisher = started(withOutbox().brokerGroups(groups).zone("east").failOver(true));
        stop(groups[0], publisher);
        var startedInTheOutage =
                started(fixture.builder().brokerGroups(groups).zone("east").failOver(true));

        assertThatThrownBy(() -> startedInTheOutage.publish("orders", "m"))
                .hasMessageContaining("unit is not bound on the broker group west-1");
        publisher.publish("orders", "m");
        awaitWaiting(publisher, "unit is not bound on the broker group west-1");

        var standIn = collect(
                started(fixture.builder().brokerGroups(groups).zone("west").ownZoneOnly(true)), "orders", "unit");
        await().until(() -> standIn.contains("m"));
        await().until(() -> state(startedInTheOutage, groups[1]).missingQueues().isEmpty());
    }

    @Test
    void aGroupIsAddedUnderKeyedLoadAndATopicIsMovedToItWithoutLossOrDisorder() throws Exception {
        var old = group("east-1");
        var added = group("east-2");
        var inAdded = tap(added);
        var list = new AtomicReference<>(List.of(old));
        var lateList = new AtomicReference<>(List.of(old));
        var handled = new ConcurrentHashMap<String, List<Integer>>();
        started(withOutbox().brokerGroups(list::get))
                .subscribe(Subscription.to("steps", Integer.class)
                        .group("apply")
                        .concurrency(4)
                        .handle(it -> handled.computeIfAbsent(it.key(), key -> new CopyOnWriteArrayList<>())
                                .add(it.payload())));
        var prompt = collect(started(fixture.builder().brokerGroups(list::get)), "news.*", "prompt");
        var late = collect(started(fixture.builder().brokerGroups(lateList::get)), "news.*", "late");
        var database = fixture.database(DatabaseServer.POSTGRESQL);
        var publishers = Stream.generate(() -> started(fixture.builder(database).brokerGroups(list::get)))
                .limit(2)
                .toList();
        var publisher = publishers.get(0);
        var steps = new AtomicInteger();
        var ending = new CountDownLatch(1);
        fixture.closeLater(ending::countDown);
        var load = new FutureTask<>(() -> {
            do {
                int step = steps.getAndIncrement();
                publishers
                        .get(step / 8 % 2)
                        .publish(Message.of("steps", step / 8).key("k" + step % 8));
            } while (!ending.await(10, TimeUnit.MILLISECONDS));
            return steps.get();
        });
        new Thread(load).start();
        IntSupplier stepsHandled =
                () -> handled.values().stream().mapToInt(List::size).sum();
        await().until(() -> stepsHandled.getAsInt() > 16);

        list.set(List.of(old, added));
        await().ignoreExceptions().until(() -> state(publisher, added).broker().problem() == null);
        assertThat(state(publisher, added).missingQueues()).contains(fixture.prefix + ".late");
        await().until(() -> state(publisher, added).missingQueues().equals(List.of(fixture.prefix + ".late")));
        publishMany(publisher, "news.early", "early", false);
        await().until(() -> late.size() == 40);
        assertThat(inAdded.get()).isEmpty();

        lateList.set(list.get());
        await().until(() -> state(publisher, added).missingQueues().isEmpty());
        publishMany(publisher, "news.early", "unkeyed", false);
        publishMany(publisher, "news.fresh", "new topic", true);
        await().until(() -> late.size() == 120 && prompt.size() == 120);
        assertThat(inAdded.get()).containsOnly("unkeyed", "new topic");

        assertThatThrownBy(() -> publisher.keyedTopics().move("steps", List.of("east-2")))
                .hasMessageContaining("is not held");
        publisher.keyedTopics().hold("steps");
        await().until(() -> stepsHandled.getAsInt() == database.count("waypost_history where topic like '%steps'"));
        awaitWaiting(publisher, "Its topic is held");
        publisher.keyedTopics().move("steps", List.of("east-2"));
        await().until(() -> inAdded.get().stream().anyMatch(body -> body.matches("[0-9]+")));

        ending.countDown();
        int published = load.get();
        await().until(() -> stepsHandled.getAsInt() == published);
        assertThat(handled.values())
                .hasSize(8)
                .allSatisfy(numbers -> assertThat(numbers)
                        .isEqualTo(IntStream.range(0, numbers.size()).boxed().toList()));
        assertThat(publisher.keyedTopics().list())
                .containsExactly(
                        new KeyedTopics.Topic("news.fresh", List.of("east-1", "east-2"), false),
                        new KeyedTopics.Topic("steps", List.of("east-2"), false));
    }

    @Test
    void aGroupIsDrainedAndRemovedByEditingTheFile() throws Exception {
        var leaving = group("east-1");
        var staying = group("east-2");
        var inLeaving = tap(leaving);
        var file = folder.resolve("groups");
        var down = fixture.closeLater(new TcpProxy(staying.nodes().get(0)));
        down.refuseNewConnections(true);
        String stays = "# A cluster\r\neast-2 east " + down.uri() + ", "
                + staying.nodes().get(0) + "\r\n";
        String leaves = "east-1\teast " + leaving.nodes().get(0);
        replace(file, stays + leaves);
        var bus = started(fixture.builder().brokerGroups(new GroupFile(file)));
        var release = new CountDownLatch(1);
        var received = new LinkedBlockingQueue<String>();
        bus.subscribe(Subscription.to("orders", String.class)
                .group("billing")
                .prefetch(1)
                .handle(it -> {
                    release.await();
                    received.add(it.payload());
                }));
        var before = new AtomicInteger();
        await().until(() -> {
            bus.publish("orders", "before");
            before.incrementAndGet();
            return inLeaving.get().size() == 5;
        });

        replace(file, stays + leaves + " draining");
        await().until(() -> state(bus, leaving).draining());
        publishMany(bus, "orders", "draining", false);
        release.countDown();
        await().until(() -> received.size() == before.get() + 40);
        assertThat(inLeaving.get()).hasSize(5);

        replace(file, stays);
        await().until(() -> bus.monitor().brokerGroups().size() == 1);
        bus.publish("orders", "after");
        await().until(() -> received.contains("after"));
    }

    private void replace(Path file, String text) throws IOException {
        Files.move(Files.writeString(folder.resolve("next"), text), file, StandardCopyOption.ATOMIC_MOVE);
    }

    @Test
    void aCancellationAndARetryFindTheirMessagesGroup() throws Exception {
        BrokerGroup[] groups = {group("east-1"), group("west-1")};
        var database = fixture.database(DatabaseServer.H2);
        var east = started(fixture.builder(database).brokerGroups(groups).zone("east"));
        var west = started(fixture.builder().brokerGroups(groups).zone("west"));
        var received = new LinkedBlockingQueue<String>();
        var fixed = new AtomicBoolean();
        east.subscribe(Subscription.to("orders", String.class)
                .group("billing")
                .retry(Retry.NEVER)
                .handle(it -> {
                    if (it.payload().equals("fails") && !fixed.get()) {
                        throw new IOException("no");
                    }
                    received.add(it.payload());
                }));

        west.publish("orders", "fails");
        await().until(() -> east.monitor().failed(1).size() == 1);
        fixed.set(true);
        east.monitor().retry(east.monitor().failed(1).get(0).ref());
        assertThat(next(received)).isEqualTo("fails");
        assertThat(channel(groups[1]).messageCount(fixture.prefix + ".billing.dead"))
                .isZero();

        var due = Instant.now().plusSeconds(2);
        west.publish(Message.of("orders", "cancelled").id("7").at(due));
        west.publish(Message.of("orders", "kept").at(due.plusMillis(1)));
        east.cancel("7");
        assertThat(next(received)).isEqualTo("kept");
    }

    @Test
    void aSubscriberThatWasDeletedIsNotAwaitedInALaterOutage() throws Exception {
        BrokerGroup[] groups = {group("east-1"), group("east-2")};
        var retired = started(fixture.builder().brokerGroups(groups[0]));
        collect(retired, "orders", "retired");
        retired.close();
        var subscriber = started(fixture.builder().brokerGroups(groups));
        assertThat(state(subscriber, groups[1]).missingQueues()).contains(fixture.prefix + ".retired");
        subscriber.close();

        channel(groups[0]).queueDelete(fixture.prefix + ".retired");
        started(fixture.builder().brokerGroups(groups)).close();
        stop(groups[0]);

        var bus = started(fixture.builder().brokerGroups(groups));
        var received = collect(bus, "orders", "billing");
        bus.publish("orders", "m");
        assertThat(next(received)).isEqualTo("m");
    }

    @Test
    void aDecisionFindsTheGroupsOfItsPreparedMessages() throws Exception {
        BrokerGroup[] groups = {group("east-1"), group("east-2")};
        var taps = List.of(tap(groups[0]), tap(groups[1]));
        var bus = started(withOutbox().brokerGroups(groups).lease(Duration.ofSeconds(3)));
        bus.checker("never", Duration.ofDays(1), question -> Verdict.UNKNOWN);
        bus.checker("soon", Duration.ofMillis(100), question -> Verdict.COMMIT);
        Function<String, Message[]> keyed = payload -> IntStream.range(0, 8)
                .mapToObj(i -> Message.of("orders", payload).key("k" + i))
                .toArray(Message[]::new);

        var dropped = bus.prepare("never", "1", keyed.apply("dropped"));
        assertThat(dropped.rollBack()).isTrue();
        assertThatThrownBy(dropped::commit).hasMessageContaining("was rolled back");
        assertThat(bus.prepare("never", "2", keyed.apply("keyed")).commit()).isTrue();
        assertThat(taps).allSatisfy(tap -> assertThat(tap.get()).containsOnly("keyed"));

        var unkeyed = Collections.nCopies(20, Message.of("orders", "together"));
        bus.prepare("never", "3", unkeyed.toArray(Message[]::new)).commit();
        assertThat(taps)
                .map(tap -> Collections.frequency(tap.get(), "together"))
                .containsExactlyInAnyOrder(0, 20);

        bus.prepare("soon", "4", keyed.apply("checked"));
        await().until(() -> taps.stream()
                        .mapToInt(tap -> Collections.frequency(tap.get(), "checked"))
                        .sum()
                == 8);

        var cutShort = bus.prepare("never", "5", keyed.apply("cut short"));
        stop(groups[0], bus);
        assertThat(cutShort.commit()).isFalse();
        assertThat(taps.get(1).get()).contains("cut short");

        start("east-1", groups[0].nodes().get(0).getPort(), Long.MAX_VALUE / 2);
        Stream.of(keyed.apply("meets a full disk")).forEach(bus::publish);
        await().until(() ->
                String.valueOf(state(bus, groups[0]).broker().problem()).contains("blocks publishers"));
        assertThat(cutShort.commit()).isTrue();
    }

    @Test
    void anIsolatedUnitsTransactionsDoNotFailOverToAUnitWithAnotherDatabase() throws Exception {
        BrokerGroup[] groups = {group("east-1"), group("west-1")};
        var east = started(
                withOutbox().brokerGroups(groups).zone("east").ownZoneOnly(true).failOver(true));
        var west = started(withOutbox().brokerGroups(groups).zone("west").ownZoneOnly(true));
        var released = new LinkedBlockingQueue<String>();
        var guards = new HashMap<Bus, Guard<String>>();
        for (var unit : List.of(east, west)) {
            unit.checker("shop", question -> Verdict.ROLL_BACK);
            guards.put(
                    unit,
                    unit.guard(
                            "stock", String.class, (connection, item) -> {}, (connection, item) -> released.add(item)));
        }
        collect(west, "orders", "billing");
        stop(groups[0], east);

        assertThatThrownBy(() -> east.prepare("shop", "1", Message.of("orders", "m")))
                .hasMessageContaining("answers no checks from the broker group west-1");

        assertThatThrownBy(() -> east.inTransaction(connection -> {
                    east.initiator()
                            .branch(
                                    "stock",
                                    branch -> CompletableFuture.supplyAsync(
                                                    () -> guards.get(east).reserve(branch, its -> "a chair"))
                                            .join());
                    throw new IOException("rolled back");
                }))
                .hasMessage("rolled back");

        awaitWaiting(east, "east-1 is down");
        restart(groups[0]);
        assertThat(next(released)).isEqualTo("a chair");
    }

    @Test
    void withNoDatabaseKeyedMessagesNeedTheirGroupsNamed() throws Exception {
        BrokerGroup[] groups = {group("east-1"), group("east-2")};
        var inFirst = tap(groups[0]);
        var inSecond = tap(groups[1]);

        assertThatThrownBy(() -> started(fixture.builder().brokerGroups(groups))
                        .publish(Message.of("orders", "m").key("k")))
                .hasMessageContaining("needs the setting keyedGroups");

        for (var names : List.of(new String[] {"east-1", "east-2"}, new String[] {"east-2", "east-1"})) {
            var bus = started(fixture.builder().brokerGroups(groups).keyedGroups(names));
            IntStream.range(0, 20)
                    .forEach(i -> bus.publish(
                            Message.of("orders." + names[0], "k" + i).key("k" + i)));
        }
        assertThat(inFirst.get()).isNotEmpty().doesNotContainAnyElementsOf(inSecond.get());
    }

    @Test
    void mistakesAreNamedWithoutThePassword() throws IOException {
        var east = BrokerGroup.of("east-1", "east", URI.create("amqp://127.0.0.1:1"));
        var file = Files.writeString(folder.resolve("groups"), "\neast-1 amqp://guest:hunter2@127.0.0.1 draining");

        assertThatThrownBy(fixture.builder().brokerGroups(east, east)::build).hasMessageContaining("listed twice");
        assertThatThrownBy(fixture.builder().brokerGroups(east).zone("eats")::build)
                .hasMessageContaining("zone eats has none");
        assertThatThrownBy(fixture.builder().brokerGroups(east).keyedGroups("west-1")::build)
                .hasMessageContaining("no broker group west-1");
        assertThatThrownBy(fixture.builder().brokerGroups(east).ownZoneOnly(true)::build)
                .hasMessageContaining("needs a zone");
        assertThatThrownBy(fixture.builder().brokerGroups(new GroupFile(file))::build)
                .hasMessageContaining("Line 2")
                .hasMessageNotContaining("hunter2");
    }
}

package dev.waypost.engine;

import static dev.waypost.engine.harness.SimulatedEngine.HOST;
import static dev.waypost.engine.harness.TestMessages.message;
import static dev.waypost.engine.harness.TestMessages.messageWithId;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.admin.ViewFactory;
import dev.waypost.engine.api.EngineLimits;
import dev.waypost.engine.api.access.NamePattern;
import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.budget.WorkMemory;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.link.PromotionOptions;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.view.ExchangeView;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.queue.Queue;
import dev.waypost.store.OfflineStore;
import dev.waypost.store.Store;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.checkpoint.Retention;
import dev.waypost.store.simulated.SimulatedExecutors;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A new engine answers before it has walked its state, and must not answer wrongly meanwhile. */
class PromotionTest {
    /** A walk over so many queues takes several rounds. */
    private static final int QUEUES = 10_000;

    private final SimulatedEngine broker =
            SimulatedEngine.onEmptyDisk(StoreSettings.withRetention(new Retention(0, 0)), 0);
    private TestClient client;

    @BeforeEach
    void startWithManyQueues() {
        broker.nanoClock().setBusy(false);
        broker.start();
        client = broker.connect();
        sendAll(QUEUES, i -> declaring("idle" + i, FieldTable.EMPTY));
    }

    @Test
    void promotionReadsNothingAndVisitsOnlyTheQueuesThatClientsHold() {
        client.declare("ids", table("x-dedup-window", 60_000));
        sendAll(10_000, i -> new Request.Publish(messageWithId("id" + i, "ids", "", table()), false));
        client.call(new Request.DeclareQueue(new QueueDeclaration("own", false, true, false, table())));
        client.publish("idle1", "acked");
        client.settle(client.get("idle1").deliveryTag(), Request.AckType.ACK);
        client.publish("idle2", "unacked");
        client.get("idle2");
        broker.stop();
        RandomGenerator random = new SplittableRandom(0);
        StandbyEngine standby = new StandbyEngine(new Store(
                broker.disk(),
                OfflineStore.SETTINGS,
                new SimulatedExecutors(0).executors(),
                random,
                broker.nowMillis()));
        assertThat(standby.state.queues.held()).map(Queue::name).containsExactlyInAnyOrder("own", "idle2");
        List<String> accessed = new ArrayList<>();
        broker.observe((access, file) -> accessed.add(file));

        PromotionOptions succession = new PromotionOptions(true, new WorkMemory(Long.MAX_VALUE));
        standby.promote(succession, EngineLimits.DEFAULT, random, () -> 0, broker.nowMillis());

        assertThat(accessed).isEmpty();
        assertThat(standby.runnableQueues.wokenCount()).isOne();
    }

    @Test
    void aDuplicateIsCaughtAndAPolicyHoldsBeforeTheWalksHaveReachedTheirQueue() {
        client.declare("ids", table("x-dedup-window", 60_000));
        client.declare("capped");
        FieldTable cap = table("max-length", 0, "overflow", "reject-publish");
        broker.ask(admin ->
                admin.policies().save(new Policy(HOST, "cap", NamePattern.of("pattern", "capped"), "all", 0, cap)));
        client.publish(messageWithId("id", "ids", "first", table()));

        TestClient next = restartSending(
                new Request.SelectConfirms(),
                new Request.Publish(messageWithId("id", "ids", "again", table()), false),
                new Request.Publish(message("", "capped", "", table()), false));

        assertThat(next.take(Event.Nacked.class)).containsExactly(new Event.Nacked(2));
        assertThat(next.drain("ids")).containsExactly("first");
    }

    @Test
    void aKeyStaysLockedIfItsHolderIsDeliveredBeforeTheKeysAreChecked() {
        client.declare("ordered");
        client.publish("ordered", "first", table("x-order-key", "k"));
        client.publish("ordered", "second", table("x-order-key", "k"));
        client.consume("ordered");

        TestClient next = restartSending(new Request.Consume("ordered", "", false, false, table()));

        next.settle(next.receive("first").deliveryTag(), Request.AckType.ACK);
        next.receive("second");
    }

    @Test
    void aQueueThatIsDeclaredAgainAtOnceInheritsNoBinding() {
        client.call(new Request.DeclareQueue(new QueueDeclaration("again", false, false, false, table())));
        client.bind("amq.fanout", "again", "", table());

        TestClient next = restartSending(
                declaring("again", table()), new Request.Publish(message("amq.fanout", "", "stray", table()), false));

        assertThat(next.drain("again")).isEmpty();
    }

    @Test
    void aBindingThatAwaitsItsRemovalIsInNoView() {
        bindTransientQueueTo("source");
        broker.restart();

        broker.ask(admin -> {
            assertThat(contextOf(admin).topology.bindingCount()).isOne();
            assertThat(admin.views().bindingsFrom(HOST, "source")).isEmpty();
            assertThat(admin.views().bindingsTo(HOST, BindingDestination.queue("gone")))
                    .isEmpty();
            return true;
        });
    }

    @Test
    void aBindingThatAwaitsItsRemovalKeepsNoExchangeInUse() {
        bindTransientQueueTo("source");

        restartSending(new Request.DeleteExchange("source", true));

        assertThat(broker.<ExchangeView>ask(admin -> admin.views().findExchange(HOST, "source")))
                .isNull();
    }

    @Test
    void aWalkLeavesOutAQueueThatIsDeletedBeforeItsFirstStep() {
        Iterator<Queue> walk = broker.ask(admin -> contextOf(admin).queues.walk());

        client.call(new Request.DeleteQueue("idle0", false, false, Long.MAX_VALUE));

        assertThat(walk.next().name()).isEqualTo("idle1");
    }

    @Test
    void theWalksReachTheLastQueue() {
        client.declare("unused", table("x-expires", 1000));
        broker.restart();
        broker.runUntilIdle();

        broker.advanceMillis(1000);

        assertThat(broker.connect().refusalOf(new Request.InspectQueue("unused")))
                .startsWith("404");
    }

    private void bindTransientQueueTo(String exchange) {
        client.call(new Request.DeclareExchange(
                new ExchangeDeclaration(exchange, ExchangeType.FANOUT, true, false, false, table())));
        client.call(new Request.DeclareQueue(new QueueDeclaration("gone", false, false, false, table())));
        client.bind(exchange, "gone", "", table());
    }

    private static EngineContext contextOf(AdminApi admin) {
        return ((ViewFactory) admin.views()).context();
    }

    private TestClient restartSending(Request... requests) {
        broker.restart();
        return broker.connectSending(List.of(requests));
    }

    private void sendAll(int count, IntFunction<Request> request) {
        client.send(IntStream.range(0, count).mapToObj(request).toList());
        broker.runUntilIdle();
    }

    private static Request declaring(String queue, FieldTable arguments) {
        return new Request.DeclareQueue(new QueueDeclaration(queue, true, false, false, arguments));
    }
}

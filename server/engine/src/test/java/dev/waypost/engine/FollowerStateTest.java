package dev.waypost.engine;

import static dev.waypost.engine.harness.SimulatedEngine.HOST;
import static dev.waypost.engine.harness.TestMessages.messageWithId;
import static dev.waypost.engine.harness.TestMessages.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.access.NamePattern;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.message.Delay;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.IdHash;
import dev.waypost.engine.api.view.StateMemoryView;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.storage.IdTable;
import dev.waypost.store.OfflineStore;
import dev.waypost.store.Store;
import dev.waypost.store.journal.BatchReader;
import dev.waypost.store.simulated.SimulatedDisk;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What follows from the facts, and is not itself in a checkpoint, has to be as on the leader at all times. */
class FollowerStateTest {
    private final SimulatedEngine leader = SimulatedEngine.onEmptyDisk(OfflineStore.SETTINGS, 0);
    /** It keeps so little in memory that the heads of its lists are on disk. */
    private final StandbyEngine follower = new StandbyEngine(
            new Store(new SimulatedDisk(0), SimulatedEngine.TINY, OfflineStore.EXECUTORS, new SplittableRandom(0), 0));

    private TestClient client;

    @BeforeEach
    void start() {
        leader.start();
        client = leader.connect();
    }

    @Test
    void idsAreFoundUntilTheyExpire() {
        client.declare("q", table("x-dedup-window", 1000));
        IntStream.range(0, 100).forEach(i -> client.publish(messageWithId("old" + i, "q", "", table())));
        leader.advanceMillis(600);
        client.publish(messageWithId("new", "q", "", table()));
        assertThat(isSeen("old0")).isTrue();

        leader.advanceMillis(600);

        assertThat(IntStream.range(0, 100)).noneMatch(i -> isSeen("old" + i));
        assertThat(isSeen("new")).isTrue();
        client.call(new Request.DeleteQueue("q", false, false));
        assertThat(follow().ids.seen.isEmpty()).isTrue();
    }

    @Test
    void aCancellationThatIsSweptToTheEndOfItsListIsKept() {
        client.declare("q");
        client.publish(messageWithId("id", "q", "", table(Delay.IN, 60_000)));

        client.control("cancel", table("x-message-id", "id"));
        client.control("cancel", table("x-message-id", "other"));

        DurableState state = follow();
        IdHash id = Delay.idOf(state.topology.host(HOST).id(), "", "id".getBytes(UTF_8));
        assertThat(state.ids.cancelled.find(id)).isNotEqualTo(IdTable.ABSENT);
    }

    @Test
    void policiesApplyToQueuesAndExchangesWheneverThoseAreDeclared() {
        client.declare("early");
        client.declareExchange("early", ExchangeType.DIRECT, table());
        FieldTable definition = table("max-length", 7, "alternate-exchange", "spare");
        leader.ask(admin -> admin.policies().save(new Policy(HOST, "p", NamePattern.EVERYTHING, "all", 0, definition)));
        follow();
        client.declare("late");
        client.declareExchange("late", ExchangeType.DIRECT, table());

        for (String name : List.of("early", "late")) {
            assertThat(follow().queues.find(HOST, name).settings().maxLength()).isEqualTo(7);
            assertThat(follow().topology.host(HOST).exchange(name).alternate()).isEqualTo("spare");
        }
        leader.ask(admin -> admin.policies().delete(HOST, "p"));
        assertThat(follow().queues.find(HOST, "late").settings().maxLength()).isGreaterThan(7);
        assertThat(follow().topology.host(HOST).exchange("late").alternate()).isNull();
    }

    @Test
    void heldKeysTakeTheLeadersMemory() {
        client.declare("q");
        IntStream.range(0, 10).forEach(i -> client.publish("q", "", table("x-order-key", "k" + i)));
        long withoutKeys = follow().memory.usedBytes();

        client.consume("q");

        assertThat(follow().memory.usedBytes()).isGreaterThan(withoutKeys);
    }

    private boolean isSeen(String id) {
        DurableState state = follow();
        return state.ids.seen.find(state.queues.find(HOST, "q").id(), IdHash.of(id.getBytes(UTF_8))) != IdTable.ABSENT;
    }

    /** Applies what the leader has recorded since, and checks that both count the same memory. */
    private DurableState follow() {
        // An answer waits until all earlier facts are in the files.
        StateMemoryView onLeader = leader.ask(admin -> admin.hosts().memoryUsage());
        long from = follower.store.journal().endAddress();
        long to = leader.store().journal().endAddress();
        try (BatchReader reader = new BatchReader(leader.disk(), leader.store().segments(), from, to)) {
            follower.applyBatches(action -> {
                        while (reader.next()) {
                            action.accept(reader.batch());
                        }
                    })
                    .join();
        }
        assertThat(follower.state.memory.usage().bytesByHost()).isEqualTo(onLeader.bytesByHost());
        return follower.state;
    }
}

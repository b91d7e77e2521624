package dev.waypost.engine.api.budget;

import static dev.waypost.engine.harness.TestMessages.message;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.harness.EngineLimitsBuilder;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.runtime.StateGrowth;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random clients in several hosts take all that they can, and now and then give some back. */
class GreedyClientsTest {
    private static final long LIMIT = 300_000;
    private static final List<String> HOSTS = List.of("a", "b", "c");
    private static final int STEPS = 600;
    private static final List<StateGrowth> GROWTHS = List.of(StateGrowth.values());

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
    void theAccountedMemoryNeverPassesItsBudgetAndIsAllGivenBack(long seed) {
        Random random = new Random(seed);
        SimulatedEngine broker = SimulatedEngine.onEmptyDisk(SimulatedEngine.TINY, seed);
        broker.start();
        broker.restartWith(new EngineLimitsBuilder().stateBytes(LIMIT).build());
        long emptyBytes = usedBytes(broker);
        HOSTS.forEach(host -> StateGrowth.setUp(broker.connectTo(host)));
        long mostBytes = 0;

        for (int step = 0; step < STEPS; step++) {
            TestClient client = broker.connectTo(HOSTS.get(random.nextInt(HOSTS.size())));
            client.send(requests(random));
            broker.advanceMillis(random.nextInt(300));
            long usedBytes = usedBytes(broker);
            assertThat(usedBytes).as("after step %d", step).isLessThanOrEqualTo(LIMIT);
            mostBytes = Math.max(mostBytes, usedBytes);
            if (random.nextInt(4) > 0) {
                client.loseConnection();
            }
            if (random.nextInt(100) == 0) {
                broker.crash();
            }
        }

        assertThat(mostBytes).isGreaterThan(LIMIT * 9 / 10);
        HOSTS.forEach(host -> broker.ask(admin -> admin.hosts().delete(host)));
        broker.advance(Duration.ofDays(2));
        // Only another cancellation looks at old ones.
        TestClient last = broker.connect();
        for (int i = 0; i < 10_000 && usedBytes(broker) > emptyBytes; i++) {
            last.call(StateGrowth.CANCELLATIONS.request(i), Event.Done.class);
        }
        assertThat(usedBytes(broker)).isEqualTo(emptyBytes);
    }

    private static List<Request> requests(Random random) {
        int first = random.nextInt(1000);
        List<Request> requests = new ArrayList<>();
        boolean inTransaction = random.nextInt(4) == 0;
        if (inTransaction) {
            requests.add(new Request.SelectTransactions());
        }
        IntFunction<Request> kind = switch (random.nextInt(14)) {
            case 0 -> i -> new Request.DeleteQueue("q" + i, false, false);
            case 1 -> i -> new Request.DeleteExchange("x" + i, false);
            case 2 -> i -> new Request.Publish(message("", "plain", "", table("x-order-key", "k" + i)), false);
            case 3 -> i -> new Request.Get("plain", false);
            case 4 -> i -> new Request.PurgeQueue("plain");
            case 5 ->
                i -> new Request.Publish(
                        message("waypost.control", "rollback", "", table("x-prepare", "p" + i)), false);
            default -> GROWTHS.get(random.nextInt(GROWTHS.size()))::request;
        };
        IntStream.range(first, first + 1 + random.nextInt(20)).mapToObj(kind).forEach(requests::add);
        if (inTransaction) {
            requests.add(new Request.Commit());
        }
        return requests;
    }

    private static long usedBytes(SimulatedEngine broker) {
        return broker.ask(admin -> admin.hosts().memory().usedBytes());
    }
}

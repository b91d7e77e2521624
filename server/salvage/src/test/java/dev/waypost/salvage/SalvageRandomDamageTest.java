package dev.waypost.salvage;

import static dev.waypost.engine.harness.SimulatedEngine.HOST;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded traffic, then seeded damage anywhere. {@code -Dsalvage.runs=N} tries more seeds. */
class SalvageRandomDamageTest {
    private static final List<String> QUEUES = List.of("a", "b");
    private static final int DELAY_MILLIS = 1_000_000;

    private final Set<String> live = new HashSet<>();
    private Random random;
    private SalvageFixture fixture;

    static IntStream seeds() {
        // 111 damages a segment that a crash left beside its packed form.
        return IntStream.concat(IntStream.of(111), IntStream.range(0, Integer.getInteger("salvage.runs", 32)));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aSalvagedFolderOpensKeepsOrderAndReportsWhatIsLost(int seed) {
        random = new Random(seed * 7919L);
        fixture = new SalvageFixture(seed % 2 == 0 ? SimulatedEngine.TINY : SalvageFixture.WITH_HISTORY, seed);
        makeTraffic();
        boolean crashed = seed % 4 >= 2;
        if (crashed) {
            fixture.broker.disk().crash(0);
        } else {
            fixture.broker.stop();
        }
        boolean onlyFlips = seed % 8 >= 4;
        int damageCount = 1 + random.nextInt(3);
        IntStream.range(0, damageCount).forEach(unused -> damage(onlyFlips ? 0 : random.nextInt(4), crashed));

        SimulatedEngine salvaged = fixture.salvage();
        salvaged.advanceMillis(2 * DELAY_MILLIS);
        Map<String, List<String>> kept = SalvageFixture.drain(salvaged, HOST);

        Set<String> missing = new TreeSet<>(live);
        kept.values().forEach(missing::removeAll);
        SalvageFixture.drain(salvaged, "waypost.salvaged").values().forEach(missing::removeAll);
        if (onlyFlips) {
            // A flipped position in a packed file's table hides the end of the message before, too.
            assertThat(missing).hasSizeLessThanOrEqualTo(2 * damageCount);
        }
        if (fixture.report.caveats().isEmpty()) {
            assertThat(missing).hasSize((int) fixture.report.losses().stream()
                    .mapToLong(LostMessages::count)
                    .sum());
            kept.values()
                    .forEach(names -> assertThat(names).doesNotHaveDuplicates().isSubsetOf(live));
        }
        kept.values()
                .forEach(names -> assertThat(
                                names.stream().filter(live::contains).filter(name -> name.startsWith("keyed")))
                        .isSorted());
        if (fixture.faults.isEmpty()) {
            fixture.broker.start();
            fixture.broker.advanceMillis(2 * DELAY_MILLIS);
            assertThat(SalvageFixture.drain(fixture.broker, HOST).values().stream()
                            .flatMap(List::stream))
                    .containsExactlyInAnyOrderElementsOf(live);
        }
    }

    private void makeTraffic() {
        TestClient client = fixture.client;
        QUEUES.forEach(queue -> client.declare(queue, table("x-delayed-retry-min", DELAY_MILLIS)));
        for (int step = 100; step < 400; step++) {
            String queue = QUEUES.get(random.nextInt(QUEUES.size()));
            switch (random.nextInt(10)) {
                case 0, 1, 2 -> publish(queue, "plain" + step, FieldTable.EMPTY);
                case 3, 4 -> publish(queue, "keyed" + step, table("x-order-key", "k"));
                case 5 -> publish(queue, "delayed" + step, table("x-deliver-in", DELAY_MILLIS));
                case 6 -> fixture.broker.advanceMillis(random.nextInt(700));
                default -> {
                    if (client.call(new Request.Get(queue, false)) instanceof Event.Got got) {
                        settle(got);
                    }
                }
            }
        }
    }

    private void publish(String queue, String name, FieldTable headers) {
        fixture.publish(queue, headers, name);
        live.add(name);
    }

    private void settle(Event.Got got) {
        int choice = random.nextInt(5);
        if (choice == 0) {
            fixture.client.settle(got.deliveryTag(), Request.AckType.NACK_REQUEUE);
        } else if (choice > 1) {
            fixture.client.settle(got.deliveryTag(), Request.AckType.ACK);
            live.remove(SalvageFixture.nameOf(fixture.client.textOf(got)));
        }
    }

    /** After a crash, damage to the journal's end cannot be told from a torn write, so the last segment is spared. */
    private void damage(int kind, boolean crashed) {
        List<String> candidates =
                new ArrayList<>(fixture.files(List.of(".log", ".log", ".packed", ".pages", "checkpoint", ".spare")
                        .get(random.nextInt(6))));
        if (crashed) {
            candidates.remove(fixture.files(".log").get(fixture.files(".log").size() - 1));
        }
        candidates.removeIf(name -> fixture.contentOf(name).length == 0);
        if (candidates.isEmpty()) {
            return;
        }
        String name = candidates.get(random.nextInt(candidates.size()));
        int size = fixture.contentOf(name).length;
        int at = random.nextInt(random.nextInt(4) == 0 ? Math.min(size, 200) : size);
        switch (kind) {
            case 0 -> fixture.flip(name, at, random.nextInt(8));
            case 1 -> fixture.change(name, file -> file.write(at, ByteBuffer.allocate(Math.min(size - at, 512))));
            case 2 -> fixture.change(name, file -> file.truncate(at));
            default -> fixture.broker.disk().delete(name);
        }
    }
}

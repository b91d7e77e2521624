package dev.waypost.engine.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.message.IdHash;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class IdTableTest {
    @Property(seed = "1", tries = 20)
    void behavesAsAMapWhileItGrowsAndShrinks(@ForAll long seed) {
        Random random = new Random(seed);
        // Some tables stay tiny, where runs wrap around, and some are split into shards.
        List<IdHash> ids = IntStream.range(0, List.of(10, 300, 40_000).get(random.nextInt(3)))
                .mapToObj(i -> IdHash.of(Integer.toString(i).getBytes(UTF_8)))
                .toList();
        IdTable table = new IdTable(1);
        Map<IdHash, Long> model = new HashMap<>();

        for (int putPercent : new int[] {90, 5, 50, 0}) {
            for (int i = 0; i < 3 * ids.size(); i++) {
                ExpiringId it = new ExpiringId(ids.get(random.nextInt(ids.size())), (long) random.nextInt(2) << 41, 0);
                if (random.nextInt(100) < putPercent) {
                    table.put(it);
                    model.merge(it.id(), it.value(), Math::max);
                } else {
                    table.removeAll(IdTable.entriesOf(List.of(it)));
                    model.remove(it.id(), it.value());
                }
            }
            assertThat(ids.stream().filter(id -> table.get(id) != model.getOrDefault(id, IdTable.ABSENT)))
                    .isEmpty();
        }
    }

    @Test
    void fewOfAFanOutsTablesGrowOnTheSameId() {
        List<IdTable> tables = LongStream.range(0, 50).mapToObj(IdTable::new).toList();
        RandomGenerator random = new SplittableRandom(1);
        int mostAtOnce = 0;
        for (int count = 0; count < 21_000; count++) {
            ExpiringId id = new ExpiringId(new IdHash(random.nextLong(), random.nextLong()), 1, 0);
            int grown = 0;
            for (IdTable table : tables) {
                int before = table.slotsPerShard();
                table.put(id);
                grown += Math.abs(table.slotsPerShard() - before) > 300 ? 1 : 0;
            }
            mostAtOnce = Math.max(mostAtOnce, grown);
        }
        assertThat(mostAtOnce).isBetween(1, 5);
    }
}

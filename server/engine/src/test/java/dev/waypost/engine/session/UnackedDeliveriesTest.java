package dev.waypost.engine.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.budget.MemoryAccount;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnackedDeliveriesTest {
    private final UnackedDeliveries unacked = new UnackedDeliveries(MemoryAccount.unlimited());
    private final TreeSet<Long> expected = new TreeSet<>();

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void deliveriesStayInTheOrderOfTheirTagsThroughGapsAndRollbacks(long seed) {
        var random = new Random(seed);
        for (int step = 0; step < 5000; step++) {
            if (expected.isEmpty() || random.nextInt(4) > 0) {
                add(new Delivery(unacked.nextTag(), null, null, null, 0));
                continue;
            }
            long tag = new ArrayList<>(expected).get(random.nextInt(expected.size()));
            boolean multiple = random.nextInt(4) == 0;
            var named = expected.subSet(multiple ? 0 : tag, tag + 1);

            var taken = unacked.take(tag, multiple);

            assertThat(tags(taken)).containsExactlyElementsOf(named);
            named.clear();
            if (random.nextInt(3) == 0) {
                taken.forEach(this::add);
            }
            assertThat(tags(unacked.all())).containsExactlyElementsOf(expected);
        }
    }

    private void add(Delivery delivery) {
        unacked.add(delivery);
        expected.add(delivery.tag());
    }

    private static List<Long> tags(List<Delivery> deliveries) {
        return deliveries.stream().map(Delivery::tag).toList();
    }
}

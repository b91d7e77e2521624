package dev.waypost.engine.api.budget;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FairShareSlotsTest {
    @Test
    void theLastSlotIsKeptForAnotherHost() {
        FairShareSlots slots = new FairShareSlots(32);

        assertThat(IntStream.range(0, 40)
                        .filter(i -> slots.tryTake("greedy"))
                        .boxed()
                        .toList())
                .hasSize(31);
        assertThat(slots.tryTake("other")).isTrue();
        assertThat(slots.tryTake("third")).isFalse();
        slots.release("greedy");
        assertThat(slots.tryTake("third")).isTrue();
    }
}

package dev.waypost.engine.budget;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SlotsTest {
    @Test
    void theLastSlotIsKeptForAnotherHost() {
        Slots slots = new Slots(32);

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

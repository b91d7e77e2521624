package dev.waypost.engine.api.fact;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.IndexEntry;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FactHeaderTest {
    @ParameterizedTest
    @CsvSource({"9223372036854775807, 0", "9223372036854775807, -1", "1700000000000, 0", "1700000000000, 128"})
    void agreesWithTheWholeFact(long expiresAtMillis, long orderKey) {
        var entry = new IndexEntry(1L << 40, 70_000, 300, true, false, 1_600_000_000_000L, expiresAtMillis, orderKey);
        var queued = new QueuedMessage(200, 1L << 33, entry, 129, 7);
        var moved = new MessageFacts.Moved(
                999, queued, DeliveryState.DEAD_LETTERING, new MoveReason(MoveCause.EXHAUSTED, "no stock"));
        var enqueued = new MessageFacts.Enqueued(999, 200, 1L << 33, entry);

        assertThat(FactHeader.ofMoved(written(moved))).isEqualTo(new FactHeader(999, 1L << 40, MoveCause.EXHAUSTED));
        assertThat(FactHeader.ofEnqueued(written(enqueued))).isEqualTo(new FactHeader(999, 1L << 40, null));
    }

    private static Decoder written(Fact fact) {
        var out = new Encoder();
        fact.writeTo(out);
        return new Decoder(out.toByteArray());
    }
}

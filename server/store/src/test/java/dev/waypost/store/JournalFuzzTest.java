package dev.waypost.store;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.index.IndexState;
import dev.waypost.store.journal.Batch;
import dev.waypost.store.journal.BlockScanner;
import dev.waypost.store.journal.JournalPosition;
import dev.waypost.store.journal.SegmentWriter;
import dev.waypost.store.segment.Extent;
import dev.waypost.store.segment.JournalSegments;
import dev.waypost.store.segment.Segment;
import dev.waypost.store.segment.SegmentHeader;
import dev.waypost.store.simulated.SimulatedDisk;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** With {@code JAZZER_FUZZ=1} this fuzzes; otherwise it runs its seeds and what fuzzing has found. */
class JournalFuzzTest {

    static Stream<byte[]> someItems() {
        Encoder text = new Encoder().text("fact");
        return Stream.of(new Encoder()
                .number(1)
                .nested(text)
                .number(0)
                .bytes(new byte[9])
                .toByteArray());
    }

    /** The batch has a correct checksum, as if a faulty writer had made it. */
    @MethodSource("someItems")
    @FuzzTest
    void aBatchOfAnyContentIsReadOrRefusedByName(byte[] items) {
        SimulatedDisk disk = new SimulatedDisk(1);
        JournalSegments segments = JournalSegments.find(disk);
        Segment segment = SegmentWriter.createSegment(disk, segments, new SegmentHeader(0, 0, 1));
        try (SegmentWriter writer = new SegmentWriter(
                disk, segments, Long.MAX_VALUE, millis -> Long.MAX_VALUE, 0, new SplittableRandom(1))) {
            writer.write(
                    List.of(new Batch(JournalPosition.START, ByteBuffer.wrap(items), 0, false, false, () -> {})), 0);
        }

        List<Runnable> readers = List.of(
                () -> new BlockScanner(disk, 0, new DamageLog())
                        .advance(JournalSegments.find(disk).all().get(0), JournalFuzzTest::read, journalBlock -> {}),
                () -> new Store(disk, OfflineStore.SETTINGS, OfflineStore.EXECUTORS, new SplittableRandom(1), 0)
                        .replay(JournalFuzzTest::read));
        for (Runnable reader : readers) {
            try {
                reader.run();
            } catch (StoreException refused) {
                assertThat(refused).hasMessageStartingWith(segment.fileName() + " is damaged at offset 64");
            }
        }
    }

    private static void read(int kind, Decoder fact) {
        switch (kind) {
            case 1 -> fact.text();
            case 2 -> IndexState.read(fact);
            case 3 -> fact.list(Extent::read);
            default -> IndexEntry.read(fact);
        }
    }
}

package dev.waypost.store.journal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.store.Store;
import dev.waypost.store.StoreExecutors;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.checkpoint.Retention;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.segment.Segment;
import dev.waypost.store.simulated.SimulatedDisk;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BlockScannerTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 50, 5000})
    void blocksReadBackEveryFactWithItsTimeWhereverTheyCutTheBatches(int itemsPerBatch) {
        Random random = new Random(itemsPerBatch);
        SimulatedDisk disk = new SimulatedDisk(0);
        Store store = new Store(
                disk,
                StoreSettings.withRetention(new Retention(0, 0)),
                new StoreExecutors(Runnable::run, Runnable::run, Runnable::run, Runnable::run, Runnable::run),
                random,
                0);
        Journal journal = store.journal();
        BlockScanner scan = new BlockScanner(disk, 0, store.damage());
        List<Long> times = new ArrayList<>();
        List<JournalBlock> blocks = new ArrayList<>();
        for (long millis = 1; times.size() < 10_000; millis++) {
            journal.setTime(millis);
            for (int i = 0; i < itemsPerBatch; i++) {
                journal.appendBlob(new byte[random.nextInt(300)]);
                journal.appendFact(1, new Encoder().number(times.size()));
                times.add(millis);
            }
            journal.seal(() -> {});
            if (random.nextInt(20) == 0) {
                scan.advance(Segment.unpacked(0, journal.endAddress(), 0), (kind, fact) -> {}, blocks::add);
            }
        }
        Segment segment = Segment.unpacked(0, journal.endAddress(), 0);
        scan.advance(segment, (kind, fact) -> {}, blocks::add);
        blocks.add(scan.openBlock());

        List<Long> read = new ArrayList<>();
        for (JournalBlock journalBlock : blocks) {
            journalBlock.readFacts(disk, segment, (address, atMillis, kind, fact) -> {
                assertThat(fact.number()).isEqualTo(read.size());
                assertThat(atMillis).isBetween(journalBlock.earliestMillis(), journalBlock.latestMillis());
                read.add(atMillis);
            });
        }

        assertThat(blocks).hasSizeGreaterThan(10);
        assertThat(read).isEqualTo(times);
    }
}

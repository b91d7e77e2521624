package dev.waypost.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.store.disk.Checksum;
import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FileFault;
import dev.waypost.store.disk.FileFormat;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.segment.Extent;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Damage to what a start must replay refuses the start and names the file. Other damage is reported, and costs only the
 * damaged data.
 */
class StoreDamageTest {
    private static final int HEADER = FileFormat.HEADER_BYTES;

    private final TestStore store = new TestStore(TestStore.ALL_HISTORY, 1);

    @Property(seed = "1", tries = 100)
    void damageBelowAnAddressThatALaterBatchRecordsAsSyncedRefusesTheStart(
            @ForAll @IntRange(max = 50) int byteOfBatch) {
        TestStore damaged = new TestStore(TestStore.ALL_HISTORY, 1);
        damaged.write("first");
        String segment = damaged.files(".log").get(0);
        int offset = damaged.contentOf(segment).length;
        damaged.write("second");
        damaged.write("third");

        damaged.flipBit(segment, offset + byteOfBatch);

        assertThatThrownBy(damaged::open).hasMessageStartingWith(segment + " is damaged at offset " + offset + ":");
    }

    @Test
    void damageBelowTheCheckpointIsReportedAndChangesNothing() {
        store.write("only");
        store.stopCleanly();
        store.flipBit(segment(0), HEADER + 50);
        byte[] damaged = store.contentOf(segment(0));

        assertThat(store.open()).containsExactly("only");
        assertReported(segment(0) + " is damaged at offset 64");
        assertThat(store.contentOf(segment(0))).isEqualTo(damaged);
    }

    @Test
    void aDamagedMessageDoesNotCostTheFactsOfItsBatch() {
        store.append("before");
        Extent blob = store.store().journal().appendBlob(new byte[100]);
        store.write("after");
        store.write("later");
        store.flipBit(segment(0), HEADER + blob.address() + 20);

        assertThat(store.open()).containsExactly("before", "after", "later");
        assertThat(store.store().blobs().read(blob)).isNull();
    }

    @Test
    void aFlippedBitInASegmentsHeaderIsCorrected() {
        List<String> facts = store.fillSegments(2);
        byte[] intact = store.contentOf(segment(0));
        store.flipBit(segment(0), 27);

        assertThat(store.open()).isEqualTo(facts);
        assertThat(store.contentOf(segment(0))).isEqualTo(intact);
    }

    @Test
    void damageAtTheEndOfAnEarlierSegmentRefusesTheStart() {
        store.fillSegments(2);
        store.flipBit(segment(0), store.contentOf(segment(0)).length - 1);

        assertRefused(segment(0) + " is damaged at offset");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aMissingSegmentAfterTheCheckpointRefusesTheStart(int number) {
        store.fillSegments(3);
        store.disk().delete(segment(number));

        assertRefused("a journal file or the checkpoint is missing");
    }

    @Test
    void theSegmentInWhichReplayBeginsMustExist() {
        store.fillSegments(3);
        store.stopCleanly();
        String missing = segment(2);
        store.disk().delete(missing);

        assertRefused(missing + " is missing");
    }

    @Test
    void olderSegmentsThatAreMissingOrShortAreReported() {
        List<String> facts = store.fillSegments(3);
        store.stopCleanly();
        List<String> names = store.files(".log");
        store.disk().delete(names.get(0));
        store.truncate(names.get(1), 1000);

        assertThat(store.open()).isEqualTo(facts);
        assertReported(names.get(0) + " is damaged at offset 0: the file is missing");
        assertReported(names.get(1) + " is damaged at offset 1000");
    }

    @Test
    void aTruncatedSegmentAfterTheCheckpointRefusesTheStart() {
        store.fillSegments(2);
        store.truncate(segment(0), 1000);

        assertRefused(segment(0), "is damaged at offset");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void aMissingLastSegmentRefusesTheStartAfterAKill(int count) {
        store.write("first");
        store.fillSegments(count);
        store.store().saveSyncedAddress();
        store.disk().delete(segment(count - 1));

        assertRefused("journal file", "is missing");
        assertThat(store.files(".log")).hasSize(count - 1);
    }

    @Test
    void aJournalThatIsCutBetweenTwoBatchesRefusesTheStartAfterAKill() {
        store.write("first");
        int firstEnd = store.contentOf(segment(0)).length;
        store.write("second");
        store.store().saveSyncedAddress();
        store.truncate(segment(0), firstEnd);

        assertRefused(segment(0), "ends too soon", "57 synced bytes are gone");
    }

    @Test
    void damageToTheLastSyncedBatchRefusesTheStartAfterAKill() {
        store.write("only");
        store.store().saveSyncedAddress();
        store.flipBit(segment(0), HEADER + 50);

        assertRefused(segment(0) + " is damaged at offset 64");
    }

    @Test
    void aDamagedSyncedAddressFileIsIgnored() {
        store.write("only");
        store.store().saveSyncedAddress();
        store.flipBit("synced", 9);

        assertThat(store.open()).containsExactly("only");
    }

    @Test
    void aMissingCheckpointRefusesTheStartOnceHistoryHasGone() {
        TestStore compacted = new TestStore(TestStore.NO_HISTORY, 1);
        compacted.fillSegments(2);
        compacted.checkpoint(List.of());
        compacted.disk().delete("checkpoint");

        assertThatThrownBy(compacted::open).hasMessageEndingWith("a journal file or the checkpoint is missing");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 10, HEADER, HEADER + 5})
    void theSpareReplacesADamagedCheckpoint(int position) {
        store.write("fact");
        store.stopCleanly();
        store.flipBit("checkpoint", position);

        assertThat(store.open()).containsExactly("fact");
        assertReported("checkpoint is damaged at offset");

        store.flipBit("checkpoint.spare", position);
        assertRefused("checkpoint.spare is damaged at offset");
    }

    @Test
    void aFlippedBitInAnIndexEntryIsCorrected() {
        appendEnoughForAPage();
        store.stopCleanly();
        store.flipBit("index-000000.pages", HEADER + 3);
        store.open();

        assertThat(store.index().peek()).isNull();
        store.runUntilIdle();
        assertThat(store.index().peek().address()).isEqualTo(1);
        assertReported("index-000000.pages is damaged at offset 64");
    }

    @Test
    void aMissingIndexFileRefusesTheStart() {
        appendEnoughForAPage();
        store.stopCleanly();
        store.disk().delete("index-000000.pages");

        assertRefused("index-000000.pages");
    }

    @Test
    void aDamagedOldMessageIsReportedWhenItIsRead() {
        Extent blob = store.writeBlob(new byte[100]);
        store.fillSegments(2);
        store.stopCleanly();
        store.flipBit(segment(0), HEADER + blob.address() + 20);
        store.open();

        assertThat(store.store().blobs().read(blob)).isNull();
        assertReported(segment(0) + " is damaged at offset " + (HEADER + blob.address()));
    }

    @Test
    void aDamagedRowOfAPackedSegmentsTableCostsOnlyItsMessage() {
        TestStore compacted = new TestStore(TestStore.NO_HISTORY, 1);
        List<Extent> blobs = IntStream.range(0, 5)
                .mapToObj(i -> compacted.writeBlob(new byte[100]))
                .toList();
        compacted.fillSegments(2);
        compacted.checkpoint(blobs);
        compacted.flipBit(compacted.files(".packed").get(0), HEADER + 2 * (Long.BYTES + Integer.BYTES));

        assertThat(blobs)
                .filteredOn(blob -> compacted.store().blobs().read(blob) == null)
                .containsExactly(blobs.get(2));
    }

    @ParameterizedTest
    @ValueSource(strings = {".log", ".pages", "checkpoint"})
    void aFileOfANewerFormatRefusesTheStart(String suffix) {
        appendEnoughForAPage();
        store.stopCleanly();
        String name = store.files(suffix).get(0);
        try (DiskFile file = store.disk().open(name)) {
            int checksumAt = HEADER - Integer.BYTES;
            ByteBuffer header = file.read(0, HEADER).putInt(Integer.BYTES, FileFormat.VERSION + 1);
            file.write(0, header.putInt(checksumAt, Checksum.of(0, header.slice(0, checksumAt))));
        }

        assertRefused(name + " has format version " + (FileFormat.VERSION + 1));
    }

    private String segment(int number) {
        return store.files(".log").get(number);
    }

    private void assertReported(String start) {
        List<String> faults = new ArrayList<>();
        store.store().damage().listen(new DamageLog.Listener() {
            @Override
            public void fileDamaged(FileFault fault) {
                faults.add(fault.message());
            }

            @Override
            public void messageDamaged(long indexId, long address) {}
        });
        assertThat(faults).anyMatch(fault -> fault.startsWith(start));
    }

    private void assertRefused(String... findings) {
        assertThatThrownBy(store::open).isInstanceOf(StoreException.class).hasMessageContainingAll(findings);
    }

    private void appendEnoughForAPage() {
        IntStream.range(0, 100)
                .forEach(i -> store.index()
                        .append(new IndexEntry(1, 2, 3, false, false, 0, IndexEntry.NEVER, IndexEntry.NO_KEY)));
    }
}

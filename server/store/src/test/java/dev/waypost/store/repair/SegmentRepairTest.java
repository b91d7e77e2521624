package dev.waypost.store.repair;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.store.Store;
import dev.waypost.store.TestStore;
import dev.waypost.store.checkpoint.CheckpointFile;
import dev.waypost.store.checkpoint.Retention;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FileFormat;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.segment.Extent;
import dev.waypost.store.segment.JournalSegments;
import dev.waypost.store.segment.ReplicaReader;
import dev.waypost.store.segment.Replicas;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Three stores with the same journal, each with salts of its own. */
class SegmentRepairTest {
    private static final int HEADER = FileFormat.HEADER_BYTES;

    private final List<TestStore> stores = new ArrayList<>();
    private final Set<TestStore> unreachable = new HashSet<>();
    private final Map<Extent, byte[]> live = new LinkedHashMap<>();
    private TestStore damaged;

    enum Damage {
        BIT_IN_THE_MIDDLE,
        BITS_AFTER_THE_HEADER,
        HEADER_WIPED,
        CUT_SHORT,
        EMPTIED,
        DELETED;

        void applyTo(TestStore store, String name) {
            int size = store.contentOf(name).length;
            switch (this) {
                case BIT_IN_THE_MIDDLE -> store.flipBit(name, size / 2);
                case BITS_AFTER_THE_HEADER -> IntStream.range(0, 12).forEach(i -> store.flipBit(name, HEADER + i));
                case HEADER_WIPED -> overwrite(store, name, 0, new byte[HEADER]);
                case CUT_SHORT -> store.truncate(name, size / 2);
                case EMPTIED -> store.truncate(name, 0);
                case DELETED -> store.disk().delete(name);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aSegmentIsReadFromOthersUntilItIsRepairedWithItsHistory(Damage damage) {
        fill(TestStore.ALL_HISTORY);
        String name = damaged.files(".log").get(1);
        int size = damaged.contentOf(name).length;

        damage.applyTo(damaged, name);
        assertAllAreRead();
        housekeep();

        assertRepaired();
        assertThat(damaged.contentOf(name)).hasSize(size);
    }

    @ParameterizedTest
    @EnumSource
    void aPackedSegmentIsReadFromOthersUntilItIsPackedAnew(Damage damage) {
        fill(TestStore.NO_HISTORY);

        damage.applyTo(damaged, damaged.files(".packed").get(1));
        assertAllAreRead();
        housekeep();

        assertRepaired();
    }

    @ParameterizedTest
    @EnumSource
    void damageFromBeforeAStartIsRepaired(Damage damage) {
        for (Retention retention : List.of(TestStore.ALL_HISTORY, TestStore.NO_HISTORY)) {
            fill(retention);
            List<String> names = damaged.disk().list();

            damage.applyTo(damaged, journalFiles(damaged).get(1));
            damaged.open();
            assertAllAreRead();
            housekeep();

            assertRepaired();
            assertThat(damaged.disk().list()).containsExactlyInAnyOrderElementsOf(names);
        }
    }

    @Test
    void aFileThatIsLostWhileTheOthersAreAwayIsRepairedAfterAnotherStart() {
        fill(TestStore.ALL_HISTORY);
        damaged.disk().delete(damaged.files(".log").get(1));
        unreachable.addAll(stores);
        damaged.open();
        housekeep();
        assertThat(damaged.store().damage().isEmpty()).isFalse();

        damaged.open();
        unreachable.clear();
        housekeep();

        assertRepaired();
    }

    @Test
    void aDamagedHeaderKeepsItsSaltAndSoItsBatchesWhileTheOthersAreAway() {
        fill(TestStore.ALL_HISTORY);
        String name = damaged.files(".log").get(1);
        damaged.flipBit(name, 17);
        unreachable.addAll(stores);

        housekeep();

        assertThat(SegmentVerifier.isIntact(damaged.disk(), name, damaged.contentOf(name).length))
                .isTrue();
    }

    @Test
    void aPackedSegmentWithALostHeaderIsKeptWhileNoOtherHasItsMessages() {
        fill(TestStore.NO_HISTORY);
        String name = damaged.files(".packed").get(1);
        Damage.HEADER_WIPED.applyTo(damaged, name);
        byte[] onlyCopy = damaged.contentOf(name);
        stores.subList(1, 3).forEach(other -> other.disk().delete(name));

        housekeep();

        assertThat(damaged.contentOf(name)).isEqualTo(onlyCopy);
        assertThat(damaged.store().damage().fileNames()).containsExactly(name);
    }

    @Test
    void messagesOfOneBatchThatAreDamagedOnDifferentReplicasAreAllRepaired() {
        fill(TestStore.ALL_HISTORY);
        List<Extent> batch = List.copyOf(live.keySet()).subList(0, 2);
        flipIn(damaged, batch.get(0));
        stores.subList(1, 3).forEach(other -> flipIn(other, batch.get(1)));

        housekeep();

        assertRepaired();
    }

    @Test
    void aMessageThatIsDamagedEverywhereCostsOnlyItself() {
        fill(TestStore.ALL_HISTORY);
        List<Extent> batch = List.copyOf(live.keySet()).subList(0, 2);
        stores.forEach(store -> flipIn(store, batch.get(0)));
        flipIn(damaged, batch.get(1));

        housekeep();

        unreachable.addAll(stores);
        assertThat(live.keySet())
                .filteredOn(blob -> damaged.store().blobs().read(blob) == null)
                .containsExactly(batch.get(0));
        assertThat(damaged.store().damage().isEmpty()).isFalse();
    }

    @Test
    void compactionPacksTheGoodCopyOfADamagedMessage() {
        fill(new Retention(Long.MAX_VALUE, 1_000_000));
        flipIn(damaged, live.keySet().iterator().next());

        damaged.advanceMillis(2_000_000);
        damaged.checkpoint(List.copyOf(live.keySet()));

        assertThat(damaged.files(".packed")).isNotEmpty();
        assertRepaired();
    }

    @Test
    void whatAReplicaSendsDamagedIsNotWritten() {
        fill(TestStore.ALL_HISTORY);
        String name = damaged.files(".log").get(0);
        flipIn(damaged, live.keySet().iterator().next());
        byte[] before = damaged.contentOf(name);
        damaged.replicateWith(new Replicas(() ->
                List.of(new Relay(stores.get(1), bytes -> bytes[bytes.length - 1] ^= 1))));

        housekeep();

        assertThat(damaged.contentOf(name)).isEqualTo(before);
    }

    @Test
    void aReplicaGivesNothingThatIsNotCommitted() throws IOException {
        fill(TestStore.ALL_HISTORY);
        long committed = damaged.store().segments().all().get(1).base();
        long end = damaged.store().journal().endAddress();
        ReplicaReader reader = LocalReplicaReader.ofFiles(damaged.disk(), committed);

        assertThat(reader.blobs(List.copyOf(live.keySet())).keySet())
                .isNotEmpty()
                .allMatch(at -> at < committed);
        assertThat(reader.batches(0, end).keySet()).isNotEmpty().allMatch(at -> at < committed);
        assertThatThrownBy(() -> reader.batches(committed, end)).isInstanceOf(IOException.class);
    }

    @ParameterizedTest
    @EnumSource
    void factsThatAStartHasToReplayAreRepairedFirst(Damage damage) {
        fill(TestStore.ALL_HISTORY);
        stores.forEach(store -> store.fillSegments(8));
        List<String> facts = damaged.facts();
        long committed = damaged.store().journal().endAddress();
        damage.applyTo(damaged, damaged.files(".log").get(6));
        assertThatThrownBy(damaged::open).isInstanceOf(StoreException.class);

        assertThat(repairForStart(committed)).isTrue();

        assertThat(damaged.open()).isEqualTo(facts);
    }

    @ParameterizedTest
    @EnumSource(names = {"HEADER_WIPED", "CUT_SHORT", "EMPTIED", "DELETED"})
    void aJournalThatHasLostItsEndIsNotMadeToLookWhole(Damage damage) {
        fill(TestStore.ALL_HISTORY);
        stores.forEach(store -> store.fillSegments(8));
        long committed = damaged.store().journal().endAddress();
        damage.applyTo(damaged, damaged.files(".log").get(7));

        assertThat(repairForStart(committed)).isFalse();
    }

    /** Writes four segments in which a quarter of the bytes is live, and begins a fifth. */
    private void fill(Retention retention) {
        stores.clear();
        unreachable.clear();
        for (int seed = 1; seed <= 3; seed++) {
            TestStore store = new TestStore(retention, seed);
            stores.add(store);
            store.replicateWith(othersOf(store));
            while (store.files(".log").size() < 5) {
                for (int i = 0; i < 2; i++) {
                    byte[] content = ("message at " + store.store().journal().endAddress())
                            .repeat(5)
                            .getBytes(UTF_8);
                    live.put(store.store().journal().appendBlob(content), content);
                }
                store.write("a fact ".repeat(70));
            }
            store.checkpoint(List.copyOf(live.keySet()));
        }
        damaged = stores.get(0);
    }

    private boolean repairForStart(long committed) {
        CheckpointFile checkpoint = CheckpointFile.read(damaged.disk());
        return ReplayRepair.run(
                damaged.disk(),
                checkpoint.listedSegments(),
                checkpoint.position().address(),
                committed,
                othersOf(damaged),
                new SplittableRandom(1));
    }

    private Replicas othersOf(TestStore own) {
        return new Replicas(() -> stores.stream()
                .filter(store -> !store.equals(own))
                .<ReplicaReader>map(store -> new Relay(store, bytes -> {}))
                .toList());
    }

    /** Late enough for the scrubber's next pass, and for any retry. */
    private void housekeep() {
        damaged.advanceMillis(600_000);
        damaged.checkpoint(List.copyOf(live.keySet()));
    }

    private void assertAllAreRead() {
        Map<Long, byte[]> read = damaged.store().blobs().readLive(List.copyOf(live.keySet()));
        live.forEach((blob, content) -> assertThat(read.get(blob.address())).isEqualTo(content));
    }

    /** Also after a power cut, and without the others. */
    private void assertRepaired() {
        assertThat(damaged.store().damage().fileNames()).isEmpty();
        damaged.disk().crash(0);
        damaged.open();
        unreachable.addAll(stores);
        assertAllAreRead();
        Store store = damaged.store();
        assertThat(store.segments().upTo(store.journal().endAddress()))
                .allSatisfy(segment -> assertThat(SegmentVerifier.verify(damaged.disk(), segment))
                        .isEmpty());
        assertThat(store.damage().fileNames()).isEmpty();
    }

    private static List<String> journalFiles(TestStore store) {
        return store.disk().list().stream()
                .filter(JournalSegments::isFileName)
                .sorted()
                .toList();
    }

    /** For a blob of the first segment. */
    private static void flipIn(TestStore store, Extent blob) {
        store.flipBit(store.files(".log").get(0), HEADER + blob.address() + 10);
    }

    private static void overwrite(TestStore store, String name, long position, byte[] bytes) {
        try (DiskFile file = store.disk().open(name)) {
            file.write(position, ByteBuffer.wrap(bytes));
        }
    }

    /** Stands in for the network. */
    private final class Relay implements ReplicaReader {
        private final TestStore store;
        private final Consumer<byte[]> inTransit;

        Relay(TestStore store, Consumer<byte[]> inTransit) {
            this.store = store;
            this.inTransit = inTransit;
        }

        @Override
        public Map<Long, byte[]> blobs(List<Extent> extents) throws IOException {
            return carry(reader().blobs(extents));
        }

        @Override
        public Map<Long, byte[]> batches(long from, long to) throws IOException {
            return carry(reader().batches(from, to));
        }

        @Override
        public Map<Long, byte[]> elements(long indexId, long from, int count, long asOfAddress) throws IOException {
            return carry(reader().elements(indexId, from, count, asOfAddress));
        }

        private ReplicaReader reader() throws IOException {
            if (unreachable.contains(store)) {
                throw new IOException("unreachable");
            }
            return store.store().readerForReplicas();
        }

        private Map<Long, byte[]> carry(Map<Long, byte[]> pieces) {
            pieces.values().forEach(inTransit);
            return pieces;
        }
    }
}

package dev.waypost.store.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.store.TestStore;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.simulated.Outage;
import dev.waypost.store.simulated.SimulatedDisk;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JournalRecoveryTest {
    private final TestStore store = new TestStore(TestStore.ALL_HISTORY, 1);

    @Test
    void aFileThatEndsBeforeTheCheckpointIsNamed() {
        store.write("kept");
        String name = store.files(".log").get(0);
        long keptBytes = store.store()
                .segments()
                .all()
                .get(0)
                .filePosition(store.store().journal().endAddress());
        store.write("cut off");
        store.checkpoint(List.of());
        store.truncate(name, keptBytes);

        assertThatThrownBy(store::open).hasMessageContainingAll(name, "ends too soon");
    }

    @Property(seed = "1", tries = 200)
    void crashesKeepEverySyncedUnitAndThenSomeWholeUnitsInOrder(@ForAll long seed) {
        RandomGenerator random = new SplittableRandom(seed);
        TestStore crashing = new TestStore(TestStore.ALL_HISTORY, seed);
        List<String> written = new ArrayList<>();
        for (int life = 0; life < 3; life++) {
            List<Integer> possibleEnds = new ArrayList<>(List.of(written.size()));
            crashing.disk().failAfter(random.nextInt(40));
            assertThatThrownBy(() -> writeUntilOutage(crashing, random, written, possibleEnds))
                    .isInstanceOf(Outage.class);
            crashing.disk().crash();

            List<String> recovered = crashing.open();

            assertThat(recovered.size()).isIn(possibleEnds);
            written.subList(recovered.size(), written.size()).clear();
            assertThat(recovered).isEqualTo(written);
        }
    }

    @Test
    void zerosWrittenAheadAreNeitherATornEndNorPartOfASealedSegment() {
        List<String> written = IntStream.range(0, 161).mapToObj(i -> "f" + i).toList();
        written.subList(0, 80).forEach(store::write);
        String first = store.files(".log").get(0);
        assertThat(store.contentOf(first).length).isGreaterThan(TestStore.SEGMENT_BYTES);
        store.advanceMillis(Duration.ofDays(1).toMillis());
        written.subList(80, 161).forEach(store::write);
        store.disk().crash();

        assertThat(store.open()).isEqualTo(written);
        assertThat(store.contentOf(first).length).isLessThan(TestStore.SEGMENT_BYTES);
        assertThat(store.files(".bin")).isEmpty();
    }

    @Test
    void aTornEndIsSetAsideAndTheJournalGoesOnWithoutIt() {
        store.write("synced");
        String segment = store.files(".log").get(0);
        int syncedBytes = store.contentOf(segment).length;
        store.append("torn");
        store.seal();
        store.flipBit(segment, store.contentOf(segment).length - 1);
        byte[] whole = store.contentOf(segment);

        assertThat(store.open()).containsExactly("synced");

        assertThat(store.contentOf(store.files(".bin").get(0)))
                .isEqualTo(Arrays.copyOfRange(whole, syncedBytes, whole.length));
        store.write("next");
        assertThat(store.open()).containsExactly("synced", "next");
    }

    @ParameterizedTest
    @ValueSource(ints = {3 * TestStore.BATCH_BYTES, 3 * TestStore.SEGMENT_BYTES})
    void anUnfinishedUnitIsDroppedWholeEvenAcrossSegments(int unitBytes) {
        store.write("before");
        String first = store.files(".log").get(0);
        byte[] before = store.contentOf(first);
        IntStream.range(0, unitBytes / 100).forEach(i -> store.append("x".repeat(100)));
        store.runUntilIdle();
        assertThat(store.contentOf(first).length).isGreaterThan(before.length);
        assertThat(store.files(".log").size() > 1).isEqualTo(unitBytes > TestStore.SEGMENT_BYTES);

        assertThat(store.open()).containsExactly("before");

        assertThat(store.files(".log")).containsExactly(first);
        store.write("after");
        store.disk().crash(0);
        assertThat(store.open()).containsExactly("before", "after");
    }

    @Test
    void whatIsRecoveredAfterAKillSurvivesALaterCrash() {
        store.append("never synced by its writer");
        store.seal();
        store.disk().kill();
        List<String> recovered = store.open();

        store.disk().crash(0);

        assertThat(store.open()).hasSize(1).isEqualTo(recovered);
    }

    @Test
    void aFailedSyncReleasesNothingEvenIfTheNextWouldSucceed() {
        List<String> released = new ArrayList<>();
        store.disk().observe((access, file) -> {
            if (access == SimulatedDisk.Access.SYNC) {
                throw new StoreException("cannot sync " + file);
            }
        });
        sealDurably("first", released);
        assertThatThrownBy(store::runUntilIdle).hasMessageStartingWith("cannot sync journal-");

        store.disk().observe((access, file) -> {});
        sealDurably("second", released);
        store.runUntilIdle();

        assertThat(released).isEmpty();
    }

    private void sealDurably(String fact, List<String> released) {
        store.append(fact);
        store.store().journal().requireSync();
        store.store().journal().seal(() -> released.add(fact));
    }

    private static void writeUntilOutage(
            TestStore store, RandomGenerator random, List<String> written, List<Integer> possibleEnds) {
        while (true) {
            for (int left = 1 + random.nextInt(5); left > 0; left--) {
                String fact = written.size() + "x".repeat(random.nextInt(900));
                written.add(fact);
                store.append(fact);
            }
            possibleEnds.add(written.size());
            if (random.nextBoolean()) {
                store.seal();
            } else {
                store.write();
                possibleEnds.removeIf(end -> end < written.size());
            }
            store.store().saveSyncedAddress();
        }
    }
}

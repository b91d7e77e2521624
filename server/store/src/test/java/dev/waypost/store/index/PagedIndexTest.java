package dev.waypost.store.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.waypost.store.TestStore;
import dev.waypost.store.simulated.SimulatedDisk;
import java.util.ArrayDeque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class PagedIndexTest {
    @Property(seed = "1", tries = 60)
    void anIndexActsAsAListThroughSpillsEvictionsCheckpointsAndCrashes(@ForAll long seed) {
        RandomGenerator random = new SplittableRandom(seed);
        TestStore store = new TestStore(TestStore.ALL_HISTORY, seed);
        ArrayDeque<IndexEntry> expected = new ArrayDeque<>();
        List<IndexEntry> checkpointed = List.of();
        for (int action = 0; action < 80; action++) {
            int count = random.nextInt(random.nextBoolean() ? 5 : 900);
            switch (random.nextInt(14)) {
                case 0, 1, 2, 3 ->
                    Stream.generate(() -> entry(random)).limit(count).forEach(entry -> {
                        store.index().append(entry);
                        expected.addLast(entry);
                    });
                case 4, 5 -> take(store, expected, count);
                case 6 -> {
                    // Replay advances an index without reading it.
                    for (; count > 0 && expected.pollFirst() != null; count--) {
                        store.index().advance();
                    }
                }
                case 7 -> store.index().evict();
                case 8 -> store.store().pager().evictToBudget();
                case 9 -> store.step();
                case 10 -> {
                    store.index().clear();
                    expected.clear();
                }
                case 11, 12 -> {
                    store.checkpoint(List.of());
                    checkpointed = List.copyOf(expected);
                }
                default -> {
                    store.runUntilIdle();
                    store.disk().crash();
                    store.open();
                    expected.clear();
                    expected.addAll(checkpointed);
                }
            }
            assertThat(store.index().size()).isEqualTo(expected.size());
            List<IndexEntry> upcoming = store.index().loadedHead().toList();
            assertThat(upcoming)
                    .isEqualTo(expected.stream().limit(upcoming.size()).toList());
        }
        take(store, expected, expected.size());
        assertThat(store.index().peek()).isNull();
    }

    @Test
    void anIndexWhoseReaderKeepsUpWritesNoPage() {
        TestStore store = new TestStore(TestStore.ALL_HISTORY, 1);
        for (int i = 0; i < 10 * PageRange.perPage(IndexEntry.LAYOUT); i++) {
            store.index().append(new IndexEntry(i, 1, 1, false, false, 0, IndexEntry.NEVER, IndexEntry.NO_KEY));
            store.index().advance();
        }
        store.checkpoint(List.of());

        assertThat(store.files(".pages")).isEmpty();
    }

    @Test
    void indexesOfOneEntryAreNotEvictedHoweverManyThereAre() {
        TestStore store = new TestStore(TestStore.ALL_HISTORY, 1);
        IndexPager pager = store.store().pager();
        IndexEntry entry = new IndexEntry(1, 1, 1, false, false, 0, 0, IndexEntry.NO_KEY);
        List<PagedIndex<IndexEntry>> indexes = IntStream.rangeClosed(0, pager.residentBudget())
                .mapToObj(i -> pager.newIndex(2 + i, IndexEntry.LAYOUT, () -> {}))
                .toList();

        indexes.forEach(index -> index.append(entry));
        pager.evictToBudget();
        store.runUntilIdle();
        assertThat(store.files(".pages")).isEmpty();

        indexes.forEach(index -> index.append(entry));
        pager.evictToBudget();
        store.runUntilIdle();
        assertThat(store.files(".pages")).isNotEmpty();
    }

    @Test
    void pagesAreSyncedAMegabyteAtATimeWithoutWaitingForACheckpoint() {
        TestStore store = new TestStore(TestStore.ALL_HISTORY, 1);
        AtomicInteger syncs = new AtomicInteger();
        store.disk().observe((access, name) -> {
            if (access == SimulatedDisk.Access.SYNC && name.endsWith(".pages")) {
                syncs.incrementAndGet();
            }
        });

        IntStream.range(0, (4 << 20) / PageRange.storedBytes(IndexEntry.LAYOUT))
                .forEach(i -> store.index().append(new IndexEntry(1, 1, 1, false, false, 0, 0, IndexEntry.NO_KEY)));
        store.runUntilIdle();

        assertThat(syncs).hasValueBetween(3, 8);
    }

    @Test
    void aPageThatNobodyWaitsForWakesNobody() {
        TestStore store = new TestStore(TestStore.ALL_HISTORY, 1);
        AtomicInteger wakeUps = new AtomicInteger();
        PagedIndex<IndexEntry> index = store.store().pager().newIndex(2, IndexEntry.LAYOUT, wakeUps::incrementAndGet);
        List<IndexEntry> entries = List.of(
                new IndexEntry(1, 1, 1, false, false, 0, 5, IndexEntry.NO_KEY),
                new IndexEntry(2, 1, 1, false, false, 0, 6, IndexEntry.NO_KEY));
        entries.forEach(index::append);

        index.evict();
        assertThat(index.peek()).isEqualTo(entries.get(0));
        store.runUntilIdle();
        assertThat(wakeUps).hasValue(0);

        index.evict();
        index.advance();
        assertThat(index.peek()).isNull();
        store.runUntilIdle();
        assertThat(wakeUps).hasValue(1);
        assertThat(index.peek()).isEqualTo(entries.get(1));
    }

    @Test
    void indexFilesGoOnceABacklogHasDrainedAndACheckpointIsDurable() {
        TestStore store = new TestStore(TestStore.ALL_HISTORY, 1);
        int entriesPerFile = PageFiles.SLOTS_PER_FILE * PageRange.perPage(IndexEntry.LAYOUT);
        IntStream.rangeClosed(0, entriesPerFile)
                .forEach(i -> store.index().append(new IndexEntry(1, 1, 1, false, false, 0, 0, IndexEntry.NO_KEY)));
        store.checkpoint(List.of());

        IntStream.range(0, entriesPerFile).forEach(i -> store.index().advance());
        store.runUntilIdle();
        assertThat(store.files(".pages")).hasSize(2);

        store.checkpoint(List.of());
        assertThat(store.files(".pages")).containsExactly("index-000001.pages");

        store.index().advance();
        store.checkpoint(List.of());
        assertThat(store.files(".pages")).isEmpty();
    }

    private static void take(TestStore store, ArrayDeque<IndexEntry> expected, int count) {
        for (int left = count; left > 0 && !expected.isEmpty(); left--) {
            while (store.index().peek() == null) {
                assertThat(store.step()).as("a page is on its way").isTrue();
            }
            assertThat(store.index().peek()).isEqualTo(expected.removeFirst());
            store.index().advance();
        }
    }

    private static IndexEntry entry(RandomGenerator random) {
        return new IndexEntry(
                random.nextLong(Long.MAX_VALUE),
                random.nextInt(1000),
                random.nextInt(Integer.MAX_VALUE),
                random.nextBoolean(),
                random.nextBoolean(),
                random.nextLong(Long.MAX_VALUE),
                random.nextBoolean() ? IndexEntry.NEVER : random.nextLong(Long.MAX_VALUE),
                random.nextLong());
    }
}

package dev.waypost.store.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.waypost.store.TestStore;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.index.PagedIndex;
import dev.waypost.store.segment.Extent;
import dev.waypost.store.simulated.Outage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class CompactionTest {
    @Test
    void historyBeyondItsSizeGoesOldestFirst() {
        TestStore store = new TestStore(new Retention(3L * TestStore.SEGMENT_BYTES, Long.MAX_VALUE), 1);
        List<String> facts = store.fillSegments(6);
        List<String> before = store.files(".log");

        store.checkpoint(List.of());

        assertThat(store.files(".log")).isEqualTo(before.subList(3, 6));
        assertThat(store.open()).isEqualTo(facts);
    }

    @Test
    void aSegmentStaysForTheHistorysAgeFromWhenItWasCompleted() {
        TestStore store = new TestStore(new Retention(Long.MAX_VALUE, 1000), 1);
        store.advanceMillis(5000);
        store.fillSegments(2);
        List<String> before = store.files(".log");

        store.advanceMillis(999);
        store.checkpoint(List.of());
        assertThat(store.files(".log")).isEqualTo(before);

        store.advanceMillis(1);
        store.checkpoint(List.of());
        assertThat(store.files(".log")).containsExactly(before.get(1));
    }

    @Test
    void aShortfallTakesOnlyAsMuchHistoryAsItNeeds() {
        TestStore store = new TestStore(TestStore.ALL_HISTORY, 1);
        store.fillSegments(5);
        List<String> before = store.files(".log");

        store.store().checkpointer().setShortfall(TestStore.SEGMENT_BYTES * 3L / 2);
        store.checkpoint(List.of());

        assertThat(store.files(".log")).isEqualTo(before.subList(2, 5));
    }

    @Test
    void oneLiveMessagePinsOnlyItself() {
        TestStore store = new TestStore(TestStore.NO_HISTORY, 1);
        Extent live = store.writeBlob(content(1));
        Extent dead = store.writeBlob(content(2));
        store.fillSegments(10);

        store.checkpoint(List.of(live));

        assertThat(store.files(".log")).hasSize(1);
        assertThat(store.files(".packed")).hasSize(1);
        assertThat(store.contentOf(store.files(".packed").get(0)).length).isLessThan(live.storedBytes() + 100);
        assertThat(store.store().blobs().read(live)).isEqualTo(content(1));
        assertThat(store.store().blobs().readPresent(List.of(dead))).isEmpty();

        store.checkpoint(List.of());
        assertThat(store.files(".packed")).isEmpty();
    }

    @Test
    void aPackedFileHoldsEachQueuesMessagesTogetherAndASharedOneOnce() {
        TestStore store = new TestStore(TestStore.NO_HISTORY, 1);
        List<Extent> blobs = Stream.of("<a1>", "<b1>", "<both>", "<a2>", "<b2>")
                .map(text -> store.writeBlob(text.getBytes(UTF_8)))
                .toList();
        store.fillSegments(2);
        PagedIndex<IndexEntry> a = store.store().pager().newIndex(2, IndexEntry.LAYOUT, () -> {});
        PagedIndex<IndexEntry> b = store.store().pager().newIndex(3, IndexEntry.LAYOUT, () -> {});
        IntStream.of(0, 2, 3).forEach(i -> a.append(entry(blobs.get(i), false)));
        IntStream.of(1, 2, 4).forEach(i -> b.append(entry(blobs.get(i), false)));

        store.beginCheckpoint(snapshot ->
                Stream.of(a, b).forEach(index -> snapshot.keep(index.state(), IndexEntry.LAYOUT, entry -> entry)));
        store.runUntilIdle();

        assertThat(new String(store.contentOf(store.files(".packed").get(0)), UTF_8))
                .containsSubsequence("<a1>", "<both>", "<a2>", "<b1>", "<b2>")
                .containsOnlyOnce("<both>");
    }

    @Test
    void thePartsOfASplitMessageLiveAsLongAsItDoes() {
        TestStore store = new TestStore(TestStore.NO_HISTORY, 1);
        Extent part = store.writeBlob(content(1));
        store.fillSegments(2);
        Extent message = store.writeBlob(
                new Encoder().list(List.of(part), Extent::writeTo).toByteArray());
        store.index().append(entry(message, true));

        store.checkpoint(List.of());

        assertThat(store.files(".packed")).hasSize(1);
        assertThat(store.store().blobs().read(part)).isEqualTo(content(1));
    }

    @Test
    void thePartsOfADamagedSplitMessageStayUntilItIsGivenUp() {
        TestStore store = new TestStore(TestStore.NO_HISTORY, 1);
        Extent part = store.writeBlob(content(1));
        store.fillSegments(2);
        Extent message = store.writeBlob(
                new Encoder().list(List.of(part), Extent::writeTo).toByteArray());
        store.index().append(entry(message, true));
        store.fillSegments(4);
        List<String> before = store.files(".log");
        store.flipBit(before.get(1), store.store().segments().all().get(1).filePosition(message.address()));

        store.checkpoint(List.of());

        assertThat(store.store().blobs().read(message)).isNull();
        assertThat(store.store().blobs().read(part)).isEqualTo(content(1));
        assertThat(store.files(".log")).containsExactly(before.get(0), before.get(1), before.get(3));

        store.index().clear();
        store.checkpoint(List.of());

        assertThat(store.files(".log")).containsExactly(before.get(3));
        assertThat(store.files(".packed")).isEmpty();
    }

    @Property(seed = "1", tries = 100)
    void aLiveMessageIsNeverDeletedWhereverCompactionCrashes(@ForAll long seed) {
        RandomGenerator random = new SplittableRandom(seed);
        TestStore store = new TestStore(TestStore.NO_HISTORY, seed);
        Map<Extent, Integer> live = new LinkedHashMap<>();
        for (int round = 0; round < 6; round++) {
            for (int left = random.nextInt(60); left > 0; left--) {
                int id = random.nextInt();
                live.put(store.writeBlob(content(id)), id);
            }
            live.keySet().removeIf(blob -> random.nextInt(3) > 0);

            checkpointAndCrash(store, List.copyOf(live.keySet()), random.nextInt(30));

            live.forEach(
                    (blob, id) -> assertThat(store.store().blobs().read(blob)).isEqualTo(content(id)));
        }
    }

    @Test
    void nothingIsReclaimedUntilTheCheckpointThatFreesItIsDurable() {
        boolean durable = false;
        for (int changes = 0; !durable; changes++) {
            TestStore store = new TestStore(TestStore.NO_HISTORY, 1);
            Extent blob = store.writeBlob(content(1));
            store.fillSegments(2);
            store.disk().failAfter(changes);
            runCheckpoint(store, List.of());
            boolean reclaimed = store.files(".log").size() == 1;
            store.disk().crash(0);
            durable = !store.files("checkpoint").isEmpty();

            if (!durable) {
                assertThat(reclaimed).isFalse();
                store.open();
                assertThat(store.store().blobs().read(blob)).isEqualTo(content(1));
            }
        }
    }

    private static void checkpointAndCrash(TestStore store, List<Extent> live, int changesUntilOutage) {
        store.disk().failAfter(changesUntilOutage);
        runCheckpoint(store, live);
        store.disk().crash();
        store.open();
    }

    private static void runCheckpoint(TestStore store, List<Extent> live) {
        try {
            store.checkpoint(live);
        } catch (Outage expected) {
            // The caller looks at what it left behind.
        }
    }

    private static IndexEntry entry(Extent blob, boolean split) {
        return new IndexEntry(
                blob.address(),
                blob.sizeBytes(),
                blob.sizeBytes(),
                split,
                false,
                0,
                IndexEntry.NEVER,
                IndexEntry.NO_KEY);
    }

    private static byte[] content(int id) {
        RandomGenerator random = new SplittableRandom(id);
        byte[] content = new byte[1 + random.nextInt(800)];
        random.nextBytes(content);
        return content;
    }
}

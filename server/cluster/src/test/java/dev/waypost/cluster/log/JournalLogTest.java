package dev.waypost.cluster.log;

import static dev.waypost.cluster.fixture.TextBatches.committedIn;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.fixture.TextBatches;
import dev.waypost.cluster.folder.RaftFiles;
import dev.waypost.store.OfflineStore;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.journal.BatchSource;
import dev.waypost.store.journal.SyncedAddressFile;
import dev.waypost.store.segment.JournalSegments;
import dev.waypost.store.segment.Replicas;
import dev.waypost.store.simulated.Outage;
import dev.waypost.store.simulated.SimulatedDisk;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class JournalLogTest {
    private static final SnapshotMark FIRST = SnapshotMark.first("a", new NodeAddress("a", 1), 0);
    private static final Members MEMBERS = new Members(FIRST.members());

    /** A segment takes two batches of a short text. */
    private static final StoreSettings SETTINGS =
            new StoreSettings(OfflineStore.SETTINGS.retention(), 100, Long.MAX_VALUE, 1024, 1024, 10, 1, 0);

    private SimulatedDisk disk = new SimulatedDisk(1);
    private TextBatches batches = new TextBatches(0);
    private JournalLog log;
    private long term = FIRST.term();

    @BeforeEach
    void begin() {
        new RaftFiles(disk).restartAfter(FIRST);
        open();
        beginTerm();
    }

    @Test
    void aBodyIsWrittenOnceAndSyncedOnce() {
        List<String> accesses = new ArrayList<>();
        disk.observe((access, file) -> accesses.add(access + " " + file));
        append("body");
        commitAll();

        String segment = log.files().segments().all().get(0).fileName();
        assertThat(accesses).containsExactly("WRITE " + segment, "SYNC " + segment);
    }

    @Test
    void aRestartKeepsTheTailAndShowsNoneOfIt() {
        append("a");
        append("b", "c");
        cutPower();

        assertThat(log.lastIndex()).isEqualTo(4);
        assertThat(committedIn(log)).isEmpty();
        commitAll();
        assertThat(committedIn(log)).containsExactly("a", "b", "c");
    }

    @Test
    void aLaterLeaderReplacesATailThatSpansSegments() {
        append("a");
        long kept = log.lastIndex();
        long keptEnd = log.files().writer().address();
        append("b", "c", "d", "e", "f");
        log.truncateAfter(kept);
        batches = new TextBatches(keptEnd);
        beginTerm();
        append("x", "y");
        cutPower();

        commitAll();
        assertThat(committedIn(log)).containsExactly("a", "x", "y");
    }

    @Test
    void aCommitOfALaterTermReleasesNothingUntilTheLogAgreesWithIt() {
        append("stale");
        log.commit(log.lastIndex(), term + 1);
        assertThat(committedIn(log)).isEmpty();

        log.truncateAfter(log.lastIndex() - 1);
        beginTerm();
        assertThat(log.committed()).isEqualTo(new JournalLog.Committed(term, log.lastIndex(), 0));
    }

    @Test
    void aUnitInSeveralEntriesIsSeenOnlyWhenAllAreCommitted() {
        append("a+");
        append("b+");
        commitAll();
        cutPower();
        assertThat(committedIn(log)).isEmpty();

        append("c");
        commitAll();
        assertThat(committedIn(log)).containsExactly("a+", "b+", "c");
    }

    @Test
    void theNextLeaderWritesOverAnUnfinishedUnitWhoseEntriesStayAsEmptyOnes() {
        append("a+");
        long unfinished = log.lastIndex();
        beginTerm();
        commitAll();
        assertThat(log.reader().readData(unfinished).hasRemaining()).isTrue();

        batches = new TextBatches(0);
        append("x");
        cutPower();
        commitAll();
        assertThat(committedIn(log)).containsExactly("x");
        assertThat(log.reader().recentData(unfinished).hasRemaining()).isFalse();
    }

    @Test
    void aPowerCutAtAnyStepLeavesAPrefixWithAllThatWasAcknowledged() {
        for (int steps = 0; ; steps++) {
            disk = new SimulatedDisk(steps);
            batches = new TextBatches(0);
            term = FIRST.term();
            begin();
            long acknowledged = log.lastIndex();
            disk.failAfter(steps);
            try {
                for (Runnable step : List.<Runnable>of(
                        () -> append("a", "b", "c"), () -> append("d+", "e+", "f+"), this::beginTerm, () -> {
                            batches = new TextBatches(3 * 51);
                            append("x", "y");
                        })) {
                    step.run();
                    acknowledged = log.lastIndex();
                }
                assertThat(steps).isGreaterThan(20);
                return;
            } catch (Outage outage) {
                disk.crash();
                open();
            }
            assertThat(log.lastIndex()).isGreaterThanOrEqualTo(acknowledged);
            log.commit(log.lastIndex(), log.lastTerm());
            assertThat(String.join("", committedIn(log)))
                    .isEqualTo(log.lastIndex() < 3 ? "" : log.lastIndex() < 6 ? "abc" : "abcxy");
        }
    }

    @Test
    void aFollowerIsFedALargeUnitBatchByBatchFromTheFiles() {
        ReplicatedLog follower = new ReplicatedLog(log, Replicas.NONE);
        List<Integer> feeds = new ArrayList<>();
        follower.feed(source -> {
            AtomicInteger count = new AtomicInteger();
            source.forEach(batch -> {
                count.incrementAndGet();
                assertThat(batch.items().array().length).isLessThanOrEqualTo(ReplicatedEntry.MAX_BYTES);
            });
            feeds.add(count.get());
            return completedFuture(null);
        });
        for (int i = 0; i < 12; i++) {
            append("x".repeat(1 << 20) + "+");
            commitAll();
        }
        assertThat(feeds).isEmpty();
        assertThat(log.reader().recentData(3)).as("the first part in memory").isNull();

        append("end");
        commitAll();
        assertThat(feeds).containsExactly(13);
    }

    @Test
    void aBrokerThatLagsHasNotAppliedWhatIsCommitted() {
        ReplicatedLog follower = new ReplicatedLog(log, Replicas.NONE);
        List<BatchSource> queued = new ArrayList<>();
        follower.feed(source -> {
            queued.add(source);
            return new CompletableFuture<>();
        });
        append("a");
        commitAll();
        assertThat(follower.hasApplied(log.committedMark().address())).isFalse();

        queued.get(0).forEach(batch -> {});
        assertThat(follower.hasApplied(log.committedMark().address())).isTrue();
    }

    @Test
    void aLostOutlineEntryBelowWhatIsCommittedIsDamageAndNotTheLogsEnd() {
        append("a");
        try (SyncedAddressFile synced = new SyncedAddressFile(disk)) {
            synced.raiseTo(log.files().writer().address());
        }
        append("b");
        new RaftFiles(disk).save(new LogOutline(FIRST, List.of()));

        assertThatThrownBy(this::open)
                .isInstanceOfSatisfying(
                        StoreException.class,
                        loss -> assertThat(loss.isDamage()).isTrue());
    }

    @Test
    void compactionMayTakeASegmentOnlyOnceItsEntriesArePurged() {
        append("a", "b");
        append("c");
        JournalSegments segments = log.files().segments();
        log.purgeBefore(log.lastIndex());
        assertThat(segments.isRetained(segments.all().get(0)))
                .as("not committed")
                .isTrue();

        commitAll();
        log.purgeBefore(log.lastIndex());
        assertThat(segments.isRetained(segments.all().get(0))).isFalse();
    }

    private void open() {
        log = new RaftFiles(disk).openLog(disk, SETTINGS, new SplittableRandom(1), 0);
    }

    private void cutPower() {
        disk.crash(0);
        open();
    }

    private void beginTerm() {
        log.append(List.of(ReplicatedEntry.of(++term, log.lastIndex() + 1, MEMBERS)));
    }

    private void append(String... texts) {
        log.append(List.of(
                new ReplicatedEntry(term, log.lastIndex() + 1, ReplicatedEntry.encode(batches.next(texts)), null)));
    }

    private void commitAll() {
        log.commit(log.lastIndex(), term);
    }
}

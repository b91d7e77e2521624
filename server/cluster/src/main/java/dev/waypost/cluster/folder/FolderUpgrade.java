package dev.waypost.cluster.folder;

import static java.util.Objects.requireNonNull;

import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.log.JournalLog;
import dev.waypost.cluster.log.ReplicatedEntry;
import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.store.JournalFiles;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.journal.Batch;
import dev.waypost.store.journal.SegmentWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.atomic.AtomicReference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves the replicated log of release 0.1 into the journal. What that journal holds is committed, so the new log starts
 * after it. The later entries become its uncommitted tail: some may be committed without this node knowing. A start
 * after a crash goes on with whichever step was unfinished.
 */
record FolderUpgrade(Disk data, Path clusterPath, RaftFiles raft) {
    static final String OLD_MARK = "mark";

    /** The release does not start without its mark, and would take the journal's new tail for committed. */
    private static final AtomicFile<ReleasedLog.OldMark> MOVED_MARK =
            new AtomicFile<>("mark.old", ReleasedLog.OldMark::read, readOnly -> new Encoder());

    private static final String OLD_LOG = "raft";
    private static final int ENTRIES_A_SYNC = 256;
    private static final int LARGE_ENTRY_BYTES = 64 << 10;
    private static final Logger LOG = LoggerFactory.getLogger(FolderUpgrade.class);

    boolean isDue() {
        return raft.disk().list().contains(OLD_MARK) || raft.disk().list().contains(MOVED_MARK.name());
    }

    ReleasedLog releasedLog(NodeIdentity identity) {
        String name = raft.disk().list().contains(OLD_MARK) ? OLD_MARK : MOVED_MARK.name();
        Path files = clusterPath
                .resolve(OLD_LOG)
                .resolve(identity.cluster().toString())
                .resolve("current");
        return new ReleasedLog(
                new RatisFiles(files),
                requireNonNull(new AtomicFile<>(name, MOVED_MARK.reader(), MOVED_MARK.writer()).read(raft.disk())));
    }

    void run(NodeIdentity identity, StoreSettings settings) throws IOException {
        LOG.info("moving the replicated log of the previous release into the journal");
        ReleasedLog old = releasedLog(identity);
        if (raft.disk().list().contains(OLD_MARK)) {
            raft.disk().rename(OLD_MARK, MOVED_MARK.name());
            raft.disk().syncFolder();
        }
        if (!raft.hasLog()) {
            Vote vote = old.files().vote();
            raft.save(new Vote(vote.term() + ReleasedLog.TERM_OFFSET, vote.candidate()));
            raft.restartAfter(completeJournal(old, settings));
        }
        try (JournalLog log = raft.openLog(data, settings, new SecureRandom(), System.currentTimeMillis())) {
            long storedIndex = log.lastIndex();
            List<ReplicatedEntry> tail = new ArrayList<>();
            old.forEach(entry -> {
                if (entry.index() > storedIndex) {
                    tail.add(entry);
                }
                if (entry.data().remaining() > LARGE_ENTRY_BYTES || tail.size() == ENTRIES_A_SYNC) {
                    log.append(tail);
                    tail.clear();
                }
            });
            log.append(tail);
        }
        dropOldFiles();
    }

    /** Takes the mark of a snapshot in the release's format. */
    void replaceMark(Disk snapshot) {
        try (DiskFile mark = snapshot.open(OLD_MARK)) {
            raft.disk().writeAtomically(OLD_MARK, file -> file.write(0, mark.read(0, Math.toIntExact(mark.size()))));
        }
    }

    void dropOldFiles() throws IOException {
        raft.disk().delete(OLD_MARK);
        raft.disk().delete(MOVED_MARK.name());
        raft.disk().syncFolder();
        NodeFolder.deleteTree(clusterPath.resolve(OLD_LOG));
    }

    /** Writes the rest of the last entry that the journal has a part of, and returns that entry's mark. */
    private SnapshotMark completeJournal(ReleasedLog old, StoreSettings settings) throws IOException {
        SnapshotMark start = old.mark().converted();
        try (JournalFiles files = JournalFiles.openReplicated(
                data, settings, start.address(), new SecureRandom(), System.currentTimeMillis())) {
            SegmentWriter writer = files.writer();
            long end = writer.address();
            // A founder's mark had no address until its first batch.
            AtomicReference<SnapshotMark> mark = new AtomicReference<>(new SnapshotMark(
                    start.term(), start.index(), start.address() == 0 ? end : start.address(), start.members()));
            AtomicReference<SortedMap<String, NodeAddress>> members = new AtomicReference<>(start.members());
            old.forEach(entry -> {
                if (entry.members() != null && !entry.members().areChanging()) {
                    members.set(entry.members().current());
                }
                List<Batch> batches = entry.batches();
                if (!batches.isEmpty() && batches.get(0).position().address() < end) {
                    writer.write(
                            batches.stream()
                                    .filter(batch -> batch.position().address() >= end)
                                    .toList(),
                            SegmentWriter.NO_ENTRY);
                    long address = batches.get(batches.size() - 1).end().address();
                    mark.set(new SnapshotMark(entry.term(), entry.index(), address, requireNonNull(members.get())));
                }
            });
            writer.sync();
            return requireNonNull(mark.get());
        }
    }
}

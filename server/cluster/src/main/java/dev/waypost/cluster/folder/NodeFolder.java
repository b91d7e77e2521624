package dev.waypost.cluster.folder;

import static java.util.Objects.requireNonNull;

import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.cluster.raft.RaftFolder;
import dev.waypost.store.Store;
import dev.waypost.store.checkpoint.CheckpointFile;
import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.disk.FolderDisk;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.segment.JournalSegments;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.ratis.util.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * A node's data folder, locked. A received snapshot replaces its content in steps. The snapshot's own folder is renamed
 * at each step, so a start after a crash knows how to finish.
 */
public final class NodeFolder implements AutoCloseable {
    static final Pattern DATA_FILE = Pattern.compile("(checkpoint|journal-|index-)[\\w.-]*");
    private static final String INCOMING = "incoming";
    private static final String ARRIVED = "arrived";
    private static final String MOVING = "moving";

    private final Path path;
    private final Path clusterPath;
    private final FolderDisk data;
    private final FolderDisk clusterFiles;

    public NodeFolder(Path path) throws IOException {
        this.path = path;
        this.clusterPath = path.resolve(ClusterSettings.FOLDER);
        this.data = FolderDisk.lock(path);
        try {
            this.clusterFiles = FolderDisk.lock(clusterPath);
        } catch (StoreException failed) {
            data.close();
            throw failed;
        }
        try {
            finishReplacing();
        } catch (IOException | RuntimeException failed) {
            close();
            throw failed;
        }
    }

    /** The broker's files. */
    public FolderDisk data() {
        return data;
    }

    public boolean hasJournal() {
        return data.list().stream().anyMatch(JournalSegments::isFileName);
    }

    /** Null unless the folder belongs to a member. */
    public @Nullable NodeIdentity identity() {
        return AtomicFile.IDENTITY.read(clusterFiles);
    }

    public SnapshotMark mark() {
        SnapshotMark mark = AtomicFile.MARK.read(clusterFiles);
        if (mark == null) {
            throw StoreException.missing(AtomicFile.MARK.name() + " is missing from " + clusterFiles);
        }
        return mark;
    }

    /** How far the journal is known to be committed, from the mark and the checkpoint as far as they are intact. */
    public long committedAddress() {
        SnapshotMark mark = StoreException.unlessDamaged(() -> AtomicFile.MARK.read(clusterFiles), fault -> {});
        return Math.max(
                mark == null ? 0 : mark.point().address(),
                intactCheckpoint()
                        .map(checkpoint -> checkpoint.position().address())
                        .orElse(0L));
    }

    public Optional<CheckpointFile> intactCheckpoint() {
        return Optional.ofNullable(
                StoreException.unlessDamaged(() -> CheckpointFile.readOrSpare(data, new DamageLog()), fault -> {}));
    }

    public void save(NodeIdentity identity) {
        AtomicFile.IDENTITY.write(clusterFiles, identity);
    }

    public void save(SnapshotMark mark) {
        AtomicFile.MARK.write(clusterFiles, mark);
    }

    public Path identityFile() {
        return clusterPath.resolve(AtomicFile.IDENTITY.name()).toAbsolutePath();
    }

    public RaftFolder raft(NodeIdentity identity) {
        return new RaftFolder(clusterPath.resolve("raft"), identity.cluster());
    }

    /** Replaces the broker's files and the Raft log with a complete snapshot. Neither may be open. */
    public void replaceWithIncoming() throws IOException {
        clusterFiles.rename(INCOMING, ARRIVED);
        clusterFiles.syncFolder();
        finishReplacing();
    }

    /** Drops the snapshot instead if a leader with a longer log has brought the node past it meanwhile. */
    public void replaceWithIncomingUnlessPast(SnapshotMark ofSnapshot) throws IOException {
        if (mark().index() < ofSnapshot.index()) {
            replaceWithIncoming();
        } else {
            dropIncoming();
        }
    }

    /** The journal's end may be torn, but only after the mark, since the Raft log before the mark has been purged. */
    public void requireJournalUpToMark(Store store) {
        long needed = mark().point().address();
        if (store.journal().releasedAddress() < needed) {
            throw StoreException.missing(
                    "the journal in %s is damaged: it ends at address %d, and had been synced up to %d"
                            .formatted(data, store.journal().releasedAddress(), needed));
        }
    }

    public void dropIncoming() throws IOException {
        FileUtils.deleteFully(incoming());
    }

    @Override
    public void close() {
        try (data) {
            clusterFiles.close();
        }
    }

    Path path() {
        return path;
    }

    Path incoming() {
        return clusterPath.resolve(INCOMING);
    }

    /** Turns the folder into that of a standalone broker. */
    void leaveCluster() throws IOException {
        clusterFiles.delete(AtomicFile.IDENTITY.name());
        clusterFiles.syncFolder();
        FileUtils.deleteFully(clusterPath);
    }

    private void finishReplacing() throws IOException {
        if (clusterFiles.list().contains(ARRIVED)) {
            try (FolderDisk copy = FolderDisk.lock(clusterPath.resolve(ARRIVED))) {
                NodeIdentity identity = requireNonNull(AtomicFile.IDENTITY.read(copy));
                SnapshotMark mark = requireNonNull(AtomicFile.MARK.read(copy));
                save(identity);
                save(mark);
                // A log that has the mark's entry is kept: it may have later entries, which this node has acknowledged.
                if (!raft(identity).contains(mark)) {
                    raft(identity).restartAfter(mark);
                }
            }
            data.list().stream().filter(DATA_FILE.asMatchPredicate()).forEach(data::delete);
            data.syncFolder();
            clusterFiles.rename(ARRIVED, MOVING);
            clusterFiles.syncFolder();
        }
        if (clusterFiles.list().contains(MOVING)) {
            try (FolderDisk copy = FolderDisk.lock(clusterPath.resolve(MOVING))) {
                copy.list().stream()
                        .filter(DATA_FILE.asMatchPredicate())
                        .forEach(name -> data.rename(String.join("/", ClusterSettings.FOLDER, MOVING, name), name));
            }
            data.syncFolder();
            FileUtils.deleteFully(clusterPath.resolve(MOVING));
            clusterFiles.syncFolder();
        }
    }
}

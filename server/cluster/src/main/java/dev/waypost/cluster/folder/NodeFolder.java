package dev.waypost.cluster.folder;

import static java.util.Objects.requireNonNull;

import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.log.JournalLog;
import dev.waypost.cluster.log.LogOutline;
import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.store.JournalFiles;
import dev.waypost.store.OfflineStore;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.checkpoint.CheckpointFile;
import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.disk.FolderDisk;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.journal.SyncedAddressFile;
import dev.waypost.store.segment.JournalSegments;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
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

    public RaftFiles raftFiles() {
        return new RaftFiles(clusterFiles);
    }

    /** Whether release 0.1 wrote it, which can no longer open it after {@link #openLog}. */
    public boolean needsUpgrade() {
        return upgrade().isDue();
    }

    /** Opens the journal as the replicated log of a member. */
    public JournalLog openLog(StoreSettings settings) throws IOException {
        if (needsUpgrade()) {
            upgrade().run(requireNonNull(identity()), settings);
        }
        return raftFiles().openLog(data, settings, new SecureRandom(), System.currentTimeMillis());
    }

    /** Begins the replicated log of a new cluster after whatever the journal holds. */
    public void found(String founder, NodeAddress address) {
        try (JournalFiles files =
                JournalFiles.open(data, OfflineStore.SETTINGS, new SecureRandom(), System.currentTimeMillis())) {
            raftFiles()
                    .restartAfter(
                            SnapshotMark.first(founder, address, files.writer().address()));
        }
    }

    /** How far the journal is known to be committed, from those files that are intact. */
    public long committedAddress() {
        return Math.max(
                Math.max(logStartAddress().orElse(0L), SyncedAddressFile.read(data)),
                intactCheckpoint()
                        .map(checkpoint -> checkpoint.position().address())
                        .orElse(0L));
    }

    /** Where the replicated log begins in the journal. Empty if the file that says so is damaged or missing. */
    public Optional<Long> logStartAddress() {
        LogOutline outline =
                raftFiles().hasLog() ? StoreException.unlessDamaged(raftFiles()::outline, fault -> {}) : null;
        return Optional.ofNullable(outline).map(intact -> intact.start().address());
    }

    public Optional<CheckpointFile> intactCheckpoint() {
        return Optional.ofNullable(
                StoreException.unlessDamaged(() -> CheckpointFile.readOrSpare(data, new DamageLog()), fault -> {}));
    }

    public void save(NodeIdentity identity) {
        AtomicFile.IDENTITY.write(clusterFiles, identity);
    }

    /** Replaces the broker's files and the Raft log with a complete snapshot. Neither may be open. */
    public void replaceWithIncoming() throws IOException {
        clusterFiles.rename(INCOMING, ARRIVED);
        clusterFiles.syncFolder();
        finishReplacing();
    }

    public void dropIncoming() throws IOException {
        deleteTree(incoming());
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

    FolderUpgrade upgrade() {
        return new FolderUpgrade(data, clusterPath, raftFiles());
    }

    /** Deletes a folder with all that is in it, if it exists. */
    public static void deleteTree(Path folder) throws IOException {
        if (Files.exists(folder)) {
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }

    /** Turns the folder into that of a standalone broker. */
    void leaveCluster() throws IOException {
        clusterFiles.delete(AtomicFile.IDENTITY.name());
        clusterFiles.syncFolder();
        deleteTree(clusterPath);
    }

    private void finishReplacing() throws IOException {
        if (clusterFiles.list().contains(ARRIVED)) {
            try (FolderDisk copy = FolderDisk.lock(clusterPath.resolve(ARRIVED))) {
                save(requireNonNull(AtomicFile.IDENTITY.read(copy)));
                if (copy.list().contains(FolderUpgrade.OLD_MARK)) {
                    // Release 0.1 had fetched it.
                    upgrade().replaceMark(copy);
                } else {
                    raftFiles().restartAfter(requireNonNull(AtomicFile.MARK.read(copy)));
                    upgrade().dropOldFiles();
                }
            }
            data.delete(SyncedAddressFile.NAME);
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
            deleteTree(clusterPath.resolve(MOVING));
            clusterFiles.syncFolder();
        }
    }
}

package dev.waypost.cluster.folder;

import static java.util.Objects.requireNonNull;

import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.cluster.log.JournalLog;
import dev.waypost.cluster.log.ReplicatedEntry;
import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.store.OfflineStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicReference;

/**
 * For a cluster that has lost its majority for good: turns a survivor's data folder into that of a standalone broker.
 * That keeps every whole unit of the journal, since an entry may have been committed without this node knowing.
 */
public final class ClusterRecovery {
    private ClusterRecovery() {}

    /** The last entry that a node has. Of several survivors, the one with the highest term, then index, has most. */
    public record LastEntry(String node, long term, long index) {}

    /** Returns the node's last entry, and changes nothing. */
    public static LastEntry inspect(Path path) throws IOException {
        try (NodeFolder folder = open(path)) {
            NodeIdentity identity = requireNonNull(folder.identity());
            AtomicReference<ReplicatedEntry> last = new AtomicReference<>();
            if (folder.upgrade().isDue()) {
                ReleasedLog old = folder.upgrade().releasedLog(identity);
                SnapshotMark mark = old.mark().converted();
                last.set(ReplicatedEntry.of(mark.term(), mark.index(), null));
                old.forEach(last::set);
            } else {
                last.set(
                        JournalLog.lastEntryIn(folder.data(), folder.raftFiles().outline()));
            }
            ReplicatedEntry entry = requireNonNull(last.get());
            return new LastEntry(identity.node(), entry.term(), entry.index());
        }
    }

    public static LastEntry recover(Path path) throws IOException {
        try (NodeFolder folder = open(path)) {
            LastEntry last;
            try (JournalLog log = folder.openLog(OfflineStore.SETTINGS)) {
                last = new LastEntry(requireNonNull(folder.identity()).node(), log.lastTerm(), log.lastIndex());
            }
            folder.leaveCluster();
            return last;
        }
    }

    private static NodeFolder open(Path path) throws IOException {
        if (!Files.exists(path.resolve(ClusterSettings.FOLDER).resolve(ClusterSettings.IDENTITY_FILE))) {
            throw new IOException(path + " is not the data folder of a cluster's node");
        }
        return new NodeFolder(path);
    }
}

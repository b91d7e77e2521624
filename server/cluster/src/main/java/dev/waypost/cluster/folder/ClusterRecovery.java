package dev.waypost.cluster.folder;

import static java.util.Objects.requireNonNull;

import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.cluster.log.BatchAssembler;
import dev.waypost.cluster.log.ReplicatedBatch;
import dev.waypost.cluster.log.ReplicatedLog;
import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.store.OfflineStore;
import dev.waypost.store.Store;
import dev.waypost.store.journal.DurableLog;
import dev.waypost.store.journal.SegmentWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * For a cluster that has lost its majority for good: turns a survivor's data folder into that of a standalone broker.
 * The whole Raft log goes into the journal, since an entry may have been committed without this node knowing.
 */
public final class ClusterRecovery {
    private ClusterRecovery() {}

    /** The last entry that a node has. Of several survivors, the one with the highest term, then index, has most. */
    public record LastEntry(String node, long term, long index) {}

    /** Returns the node's last entry, and changes nothing. */
    public static LastEntry inspect(Path path) throws IOException {
        try (NodeFolder folder = open(path)) {
            return read(folder, replicated -> {});
        }
    }

    public static LastEntry recover(Path path) throws IOException {
        try (NodeFolder folder = open(path)) {
            AtomicReference<@Nullable SegmentWriter> opened = new AtomicReference<>();
            Function<SegmentWriter, DurableLog> log = files -> {
                opened.set(files);
                return new ReplicatedLog(files);
            };
            LastEntry lastEntry;
            try (Store store = new Store(
                    folder.data(),
                    OfflineStore.SETTINGS,
                    OfflineStore.EXECUTORS,
                    log,
                    folder.mark().point().address(),
                    new SecureRandom(),
                    System.currentTimeMillis())) {
                folder.requireJournalUpToMark(store);
                lastEntry = read(folder, replicated -> replicated.writeTo(requireNonNull(opened.get())));
                store.journal().syncFiles();
            }
            folder.leaveCluster();
            return lastEntry;
        }
    }

    private static NodeFolder open(Path path) throws IOException {
        if (!Files.exists(path.resolve(ClusterSettings.FOLDER).resolve(ClusterSettings.IDENTITY_FILE))) {
            throw new IOException(path + " is not the data folder of a cluster's node");
        }
        return new NodeFolder(path);
    }

    private static LastEntry read(NodeFolder folder, Consumer<ReplicatedBatch> each) throws IOException {
        NodeIdentity identity = requireNonNull(folder.identity());
        SnapshotMark mark = folder.mark();
        BatchAssembler assembler = new BatchAssembler(mark.point());
        AtomicReference<LastEntry> last =
                new AtomicReference<>(new LastEntry(identity.node(), mark.term(), mark.index()));
        folder.raft(identity).forEach(entry -> {
            if (entry.index() > mark.index()) {
                last.set(new LastEntry(identity.node(), entry.term(), entry.index()));
                ReplicatedBatch replicated =
                        entry.proposal() == null ? null : assembler.add(entry.index(), entry.proposal());
                if (replicated != null) {
                    each.accept(replicated);
                }
            }
        });
        return requireNonNull(last.get());
    }
}

package dev.waypost.cluster.folder;

import static java.util.Objects.requireNonNull;

import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.cluster.log.Chain;
import dev.waypost.cluster.log.Mark;
import dev.waypost.cluster.log.Parcel;
import dev.waypost.cluster.log.ReplicatedLog;
import dev.waypost.store.OfflineStore;
import dev.waypost.store.Store;
import dev.waypost.store.journal.Log;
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
public final class Recovery {
    private Recovery() {}

    /** The last entry that a node has. Of several survivors, the one with the highest term, then index, has most. */
    public record Reach(String node, long term, long index) {}

    /** Returns the node's last entry, and changes nothing. */
    public static Reach inspect(Path path) throws IOException {
        try (NodeFolder folder = open(path)) {
            return read(folder, parcel -> {});
        }
    }

    public static Reach recover(Path path) throws IOException {
        try (NodeFolder folder = open(path)) {
            AtomicReference<@Nullable SegmentWriter> opened = new AtomicReference<>();
            Function<SegmentWriter, Log> log = files -> {
                opened.set(files);
                return new ReplicatedLog(files);
            };
            Reach reach;
            try (Store store = new Store(
                    folder.data(),
                    OfflineStore.SETTINGS,
                    OfflineStore.WORKERS,
                    log,
                    folder.mark().point().address(),
                    new SecureRandom(),
                    System.currentTimeMillis())) {
                folder.requireJournalUpToMark(store);
                reach = read(folder, parcel -> parcel.writeTo(requireNonNull(opened.get())));
                store.journal().syncFiles();
            }
            folder.leaveCluster();
            return reach;
        }
    }

    private static NodeFolder open(Path path) throws IOException {
        if (!Files.exists(path.resolve(ClusterSettings.FOLDER).resolve(ClusterSettings.IDENTITY_FILE))) {
            throw new IOException(path + " is not the data folder of a cluster's node");
        }
        return new NodeFolder(path);
    }

    private static Reach read(NodeFolder folder, Consumer<Parcel> each) throws IOException {
        Identity identity = requireNonNull(folder.identity());
        Mark mark = folder.mark();
        Chain chain = new Chain(mark.point());
        AtomicReference<Reach> reach = new AtomicReference<>(new Reach(identity.node(), mark.term(), mark.index()));
        folder.raft(identity).forEach(entry -> {
            if (entry.index() > mark.index()) {
                reach.set(new Reach(identity.node(), entry.term(), entry.index()));
                Parcel parcel = entry.proposal() == null ? null : chain.add(entry.index(), entry.proposal());
                if (parcel != null) {
                    each.accept(parcel);
                }
            }
        });
        return requireNonNull(reach.get());
    }
}

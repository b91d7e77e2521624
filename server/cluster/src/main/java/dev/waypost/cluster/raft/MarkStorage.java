package dev.waypost.cluster.raft;

import com.alipay.sofa.jraft.Lifecycle;
import com.alipay.sofa.jraft.entity.PeerId;
import com.alipay.sofa.jraft.entity.RaftOutter.SnapshotMeta;
import com.alipay.sofa.jraft.option.SnapshotCopierOptions;
import com.alipay.sofa.jraft.storage.SnapshotStorage;
import com.alipay.sofa.jraft.storage.SnapshotThrottle;
import com.alipay.sofa.jraft.storage.snapshot.SnapshotCopier;
import com.alipay.sofa.jraft.storage.snapshot.SnapshotReader;
import com.alipay.sofa.jraft.storage.snapshot.SnapshotWriter;
import com.google.protobuf.Message;
import dev.waypost.cluster.log.SnapshotMark;
import java.io.Closeable;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * SOFAJRaft's snapshots, which here are only marks in memory: the journal has the state, and a node that is too far
 * behind fetches its files by itself. Taking a snapshot makes the library purge its log up to the snapshot before.
 */
final class MarkStorage implements SnapshotStorage {
    private volatile SnapshotMeta latest;

    MarkStorage(SnapshotMark committed) {
        latest = SnapshotMeta.newBuilder()
                .setLastIncludedTerm(committed.term())
                .setLastIncludedIndex(committed.index())
                .addAllPeers(PeerIds.of(committed.members()).stream()
                        .map(PeerId::toString)
                        .toList())
                .build();
    }

    long latestIndex() {
        return latest.getLastIncludedIndex();
    }

    @Override
    public SnapshotWriter create() {
        return new MarkWriter();
    }

    @Override
    public SnapshotReader open() {
        return new MarkReader();
    }

    @Override
    public SnapshotReader copyFrom(String uri, SnapshotCopierOptions options) {
        throw new UnsupportedOperationException();
    }

    @Override
    public SnapshotCopier startToCopyFrom(String uri, SnapshotCopierOptions options) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean setFilterBeforeCopyRemote() {
        return false;
    }

    @Override
    public void setSnapshotThrottle(SnapshotThrottle throttle) {}

    @Override
    public boolean init(Void none) {
        return true;
    }

    @Override
    public void shutdown() {}

    /** The methods about files come from a class of the library, so they cannot be shared here. */
    private interface InMemory extends Lifecycle<Void>, Closeable {
        @Override
        default boolean init(Void none) {
            return true;
        }

        @Override
        default void shutdown() {}

        @Override
        default void close() {}
    }

    private final class MarkReader extends SnapshotReader implements InMemory {
        @Override
        public SnapshotMeta load() {
            return latest;
        }

        @Override
        public String generateURIForCopy() {
            return "";
        }

        @Override
        public String getPath() {
            return "";
        }

        @Override
        public Set<String> listFiles() {
            return Set.of();
        }

        @Override
        public @Nullable Message getFileMeta(String name) {
            return null;
        }
    }

    private final class MarkWriter extends SnapshotWriter implements InMemory {
        @Override
        public boolean saveMeta(SnapshotMeta meta) {
            latest = meta;
            return true;
        }

        @Override
        public boolean addFile(String name, Message meta) {
            return false;
        }

        @Override
        public boolean removeFile(String name) {
            return false;
        }

        @Override
        public void close(boolean keepsDataOnError) {}

        @Override
        public String getPath() {
            return "";
        }

        @Override
        public Set<String> listFiles() {
            return Set.of();
        }

        @Override
        public @Nullable Message getFileMeta(String name) {
            return null;
        }
    }
}

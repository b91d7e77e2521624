package dev.waypost.cluster.raft;

import static java.util.Objects.requireNonNull;

import dev.waypost.cluster.log.Proposal;
import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.store.disk.FolderDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.server.storage.RaftStorageMetadata;
import org.apache.ratis.util.SizeInBytes;
import org.jspecify.annotations.Nullable;

/** Ratis's files, while no server has them open. */
public record RaftFolder(Path parent, UUID cluster) {
    private static final String MEMBERS_FILE = "raft-meta.conf";

    /** An entry of the log, committed or not. Those that only Ratis reads have no proposal. */
    public record LogEntry(long term, long index, @Nullable Proposal proposal) {}

    public void forEach(Consumer<LogEntry> action) throws IOException {
        try (RaftStorage storage = open()) {
            for (LogSegmentPath segment : LogSegmentPath.getLogSegmentPaths(storage)) {
                var unused = new RaftLogFile(segment)
                        .read(entry -> action.accept(new LogEntry(
                                entry.getTerm(),
                                entry.getIndex(),
                                entry.hasStateMachineLogEntry() ? RaftStateMachine.proposalOf(entry) : null)));
            }
        }
    }

    public boolean contains(SnapshotMark mark) throws IOException {
        AtomicBoolean found = new AtomicBoolean();
        forEach(entry -> found.compareAndSet(false, entry.index() == mark.index() && entry.term() == mark.term()));
        return found.get();
    }

    /** Empties the log, to resume after a mark that it does not contain. The node's vote is kept. */
    public void restartAfter(SnapshotMark mark) throws IOException {
        try (RaftStorage storage = open()) {
            for (LogSegmentPath segment : LogSegmentPath.getLogSegmentPaths(storage)) {
                Files.delete(segment.getPath());
            }
            Path current = storage.getStorageDir().getCurrentDir().toPath();
            Files.deleteIfExists(current.resolve(MEMBERS_FILE));
            if (storage.getMetadataFile().getMetadata().getTerm() < mark.term()) {
                storage.getMetadataFile().persist(RaftStorageMetadata.valueOf(mark.term(), null));
            }
            for (Path folder : List.of(current, current.getParent(), parent)) {
                FolderDisk.sync(requireNonNull(folder));
            }
        }
    }

    /** Cuts off a torn end. Call it before a server opens the folder. */
    void repair() throws IOException {
        try (RaftStorage storage = open()) {
            for (LogSegmentPath segment : LogSegmentPath.getLogSegmentPaths(storage)) {
                RaftLogFile file = new RaftLogFile(segment);
                if (file.isOpen()) {
                    file.repair();
                }
            }
        }
    }

    private RaftStorage open() throws IOException {
        RaftStorage storage = RaftStorage.newBuilder()
                .setDirectory(parent.resolve(cluster.toString()).toFile())
                .setOption(RaftStorage.StartupOption.RECOVER)
                .setStorageFreeSpaceMin(SizeInBytes.ZERO)
                .build();
        storage.initialize();
        return storage;
    }
}

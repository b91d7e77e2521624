package dev.waypost.cluster.folder;

import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.cluster.peer.PeerLink;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FolderDisk;
import dev.waypost.store.segment.JournalSegments;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Receives a snapshot: the files of a checkpoint of the leader. It fills a separate folder, so a member can go on
 * voting meanwhile. An interrupted transfer resumes with the journal files that had arrived.
 */
public final class SnapshotReceiver {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotReceiver.class);
    private static final int SYNC_EVERY_BYTES = 16 << 20;

    private SnapshotReceiver() {}

    /** Blocks until the snapshot is complete and synced, ready for {@link NodeFolder#replaceWithIncoming}. */
    public static SnapshotMark receive(PeerLink link, NodeIdentity identity, NodeFolder folder) throws IOException {
        try (FolderDisk copy = prepare(identity, folder)) {
            Set<SnapshotFile> present = journalFiles(copy);
            link.send(new Encoder().list(present, SnapshotFile::write).toByteArray());
            SnapshotMark mark = SnapshotMark.read(new Decoder(link.receive(SnapshotSender.TIMEOUT)));
            Set<String> unwanted = new HashSet<>(copy.list());
            long fetchedBytes = 0;
            long keptBytes = 0;
            for (byte[] frame = link.receive(SnapshotSender.TIMEOUT);
                    frame.length > 0;
                    frame = link.receive(SnapshotSender.TIMEOUT)) {
                SnapshotFile file = SnapshotFile.read(new Decoder(frame));
                unwanted.remove(file.name());
                if (present.contains(file)) {
                    keptBytes += file.sizeBytes();
                } else {
                    fetch(link, file, copy);
                    fetchedBytes += file.sizeBytes();
                }
            }
            unwanted.stream().filter(NodeFolder.DATA_FILE.asMatchPredicate()).forEach(copy::delete);
            AtomicFile.MARK.write(copy, mark);
            LOG.info("copied the leader's data: {} bytes were fetched, and {} were here", fetchedBytes, keptBytes);
            return mark;
        }
    }

    private static FolderDisk prepare(NodeIdentity identity, NodeFolder folder) throws IOException {
        NodeIdentity former;
        try (FolderDisk copy = FolderDisk.lock(folder.incoming())) {
            former = AtomicFile.IDENTITY.read(copy);
        }
        if (!identity.equals(former)) {
            folder.dropIncoming();
        }
        List<String> own = folder.data().list().stream()
                .filter(JournalSegments::isFileName)
                .toList();
        Files.createDirectories(folder.incoming());
        // Links the node's own segments, to save fetching them. The last is still being written. The others never
        // change, but compaction may delete them.
        for (String name : own.subList(0, Math.max(0, own.size() - 1))) {
            try {
                Files.createLink(folder.incoming().resolve(name), folder.path().resolve(name));
            } catch (FileSystemException goneOrThereOrNoLinks) {
                // Without a link the file is fetched, unless an earlier attempt has left it there.
            }
        }
        FolderDisk copy = FolderDisk.lock(folder.incoming());
        AtomicFile.IDENTITY.write(copy, identity);
        return copy;
    }

    private static Set<SnapshotFile> journalFiles(Disk copy) {
        Set<SnapshotFile> present = new HashSet<>();
        for (String name : copy.list()) {
            if (JournalSegments.isFileName(name)) {
                try (DiskFile file = copy.open(name)) {
                    present.add(new SnapshotFile(name, file.size()));
                }
            }
        }
        return present;
    }

    private static void fetch(PeerLink link, SnapshotFile wanted, Disk copy) throws IOException {
        if (!NodeFolder.DATA_FILE.matcher(wanted.name()).matches()) {
            throw new IOException("the leader sends a file that no data folder has");
        }
        String unfinished = wanted.name() + Disk.TEMP_SUFFIX;
        try (DiskFile file = copy.create(unfinished)) {
            for (long size = 0; size < wanted.sizeBytes(); ) {
                byte[] frame = link.receive(SnapshotSender.TIMEOUT);
                file.write(size, ByteBuffer.wrap(frame));
                size += frame.length;
                // Synced in steps, since one long fsync would hold up those of the Raft log.
                if (size % SYNC_EVERY_BYTES == 0) {
                    file.sync();
                }
            }
            file.sync();
        }
        copy.rename(unfinished, wanted.name());
    }
}

package dev.waypost.cluster.folder;

import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.cluster.peer.PeerLink;
import dev.waypost.store.checkpoint.CheckpointFile;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FolderDisk;
import dev.waypost.store.repair.SegmentVerifier;
import dev.waypost.store.segment.JournalSegments;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.zip.CRC32C;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Receives a snapshot: the files of a checkpoint of the leader. It fills a separate folder, so a member can go on
 * voting meanwhile. It keeps those of its own segments, and of an interrupted transfer's, that pass their checksums,
 * and reads back what it fetches.
 */
public final class SnapshotReceiver {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotReceiver.class);
    private static final int SYNC_EVERY_BYTES = 16 << 20;

    private SnapshotReceiver() {}

    /** Blocks until the snapshot is complete and synced, ready for {@link NodeFolder#replaceWithIncoming}. */
    public static SnapshotMark receive(PeerLink link, NodeIdentity identity, NodeFolder folder) throws IOException {
        try (FolderDisk copy = prepare(identity, folder)) {
            SnapshotMark mark = SnapshotMark.read(new Decoder(link.receive(SnapshotSender.TIMEOUT)));
            Set<String> unwanted = new HashSet<>(copy.list());
            long fetchedBytes = 0;
            long keptBytes = 0;
            for (byte[] frame = link.receive(SnapshotSender.TIMEOUT);
                    frame.length > 0;
                    frame = link.receive(SnapshotSender.TIMEOUT)) {
                SnapshotFile file = SnapshotFile.read(new Decoder(frame));
                if (!NodeFolder.DATA_FILE.matcher(file.name()).matches()) {
                    throw new IOException("the leader sends a file that no data folder has");
                }
                if (!file.isOffer()) {
                    fetch(link, file, copy);
                    fetchedBytes += file.sizeBytes();
                    unwanted.remove(file.name());
                } else if (hasIntact(copy, file)) {
                    link.send(new Encoder().flag(true).toByteArray());
                    keptBytes += file.sizeBytes();
                    unwanted.remove(file.name());
                } else {
                    link.send(new Encoder().flag(false).toByteArray());
                }
            }
            unwanted.stream().filter(NodeFolder.DATA_FILE.asMatchPredicate()).forEach(copy::delete);
            if (CheckpointFile.read(copy).position().address() < mark.address()) {
                throw new IOException("the leader's files end before its mark");
            }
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
        // Links the node's own committed segments, to save fetching them. Compaction may delete them meanwhile.
        long committedAddress = folder.committedAddress();
        for (int i = 0; i + 1 < own.size() && JournalSegments.baseOf(own.get(i + 1)) <= committedAddress; i++) {
            String name = own.get(i);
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

    private static boolean hasIntact(Disk copy, SnapshotFile offered) {
        return JournalSegments.isFileName(offered.name())
                && copy.list().contains(offered.name())
                && SegmentVerifier.isIntact(copy, offered.name(), offered.sizeBytes());
    }

    private static void fetch(PeerLink link, SnapshotFile wanted, Disk copy) throws IOException {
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
            CRC32C crc = new CRC32C();
            file.forEachChunk(0, file.size(), crc::update);
            if (crc.getValue() != new Decoder(link.receive(SnapshotSender.TIMEOUT)).number()) {
                throw new IOException(wanted.name() + " has changed on its way to this node's disk");
            }
        }
        copy.rename(unfinished, wanted.name());
    }
}

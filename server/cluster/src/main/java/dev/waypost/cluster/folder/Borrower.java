package dev.waypost.cluster.folder;

import dev.waypost.cluster.log.Mark;
import dev.waypost.cluster.wire.Link;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FolderDisk;
import dev.waypost.store.segment.Segments;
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
public final class Borrower {
    private static final Logger LOG = LoggerFactory.getLogger(Borrower.class);
    private static final int SYNC_EVERY_BYTES = 16 << 20;

    private Borrower() {}

    /** Blocks until the snapshot is complete and synced, ready for {@link NodeFolder#replaceWithIncoming}. */
    public static Mark borrow(Link link, Identity identity, NodeFolder folder) throws IOException {
        try (FolderDisk copy = prepare(identity, folder)) {
            Set<Held> held = journalFiles(copy);
            link.send(new Encoder().list(held, Held::write).toByteArray());
            Mark mark = Mark.read(new Decoder(link.receive(Lender.PATIENCE)));
            Set<String> unwanted = new HashSet<>(copy.list());
            long fetchedBytes = 0;
            long keptBytes = 0;
            for (byte[] frame = link.receive(Lender.PATIENCE);
                    frame.length > 0;
                    frame = link.receive(Lender.PATIENCE)) {
                Held file = Held.read(new Decoder(frame));
                unwanted.remove(file.name());
                if (held.contains(file)) {
                    keptBytes += file.sizeBytes();
                } else {
                    fetch(link, file, copy);
                    fetchedBytes += file.sizeBytes();
                }
            }
            unwanted.stream().filter(NodeFolder.BROKERS_FILE.asMatchPredicate()).forEach(copy::delete);
            Slip.MARK.write(copy, mark);
            LOG.info("copied the leader's data: {} bytes were fetched, and {} were here", fetchedBytes, keptBytes);
            return mark;
        }
    }

    private static FolderDisk prepare(Identity identity, NodeFolder folder) throws IOException {
        Identity former;
        try (FolderDisk copy = FolderDisk.lock(folder.incoming())) {
            former = Slip.IDENTITY.read(copy);
        }
        if (!identity.equals(former)) {
            folder.dropIncoming();
        }
        List<String> own =
                folder.data().list().stream().filter(Segments::isFileName).toList();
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
        Slip.IDENTITY.write(copy, identity);
        return copy;
    }

    private static Set<Held> journalFiles(Disk copy) {
        Set<Held> held = new HashSet<>();
        for (String name : copy.list()) {
            if (Segments.isFileName(name)) {
                try (DiskFile file = copy.open(name)) {
                    held.add(new Held(name, file.size()));
                }
            }
        }
        return held;
    }

    private static void fetch(Link link, Held wanted, Disk copy) throws IOException {
        if (!NodeFolder.BROKERS_FILE.matcher(wanted.name()).matches()) {
            throw new IOException("the leader sends a file that no data folder has");
        }
        String unfinished = wanted.name() + Disk.UNFINISHED_SUFFIX;
        try (DiskFile file = copy.create(unfinished)) {
            for (long size = 0; size < wanted.sizeBytes(); ) {
                byte[] frame = link.receive(Lender.PATIENCE);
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

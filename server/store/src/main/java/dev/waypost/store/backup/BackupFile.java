package dev.waypost.store.backup;

import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.ShardFolders;
import dev.waypost.store.disk.StoreException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** A backup's ZIP file, open for verifying or restoring. Every failure is a {@link StoreException}. */
public final class BackupFile implements AutoCloseable {
    static final String ZIP_COMMENT = "Waypost backup";
    static final int BUFFER_BYTES = 256 << 10;

    private static final Pattern PLAIN_NAME = Pattern.compile("[a-z][a-z0-9.-]*");

    private final String label;
    private final ZipFile zip;

    private BackupFile(String label, ZipFile zip) {
        this.label = label;
        this.zip = zip;
    }

    /**
     * Opens a backup. Refuses a file that is truncated or is not a backup.
     *
     * @param label the backup's name in error messages
     */
    public static BackupFile open(Path file, String label) throws IOException {
        BackupFile backup;
        try {
            backup = new BackupFile(label, new ZipFile(file.toFile()));
        } catch (ZipException | EOFException unreadable) {
            throw new StoreException(label + " is cut short, damaged at its end, or no Waypost backup");
        }
        if (!ZIP_COMMENT.equals(backup.zip.getComment())
                || !backup.zip.stream().map(BackupFile::nameInShard).allMatch(PLAIN_NAME.asMatchPredicate())) {
            backup.close();
            throw new StoreException(label + " is a ZIP file, but no Waypost backup");
        }
        return backup;
    }

    public int shardCount() {
        return 1 + zip.stream().mapToInt(BackupFile::shardOf).max().orElse(0);
    }

    /** The size of the data folder in the backup. */
    public long sizeBytes() {
        return zip.stream().mapToLong(ZipEntry::getSize).sum();
    }

    /**
     * Reads every file and verifies its checksum.
     *
     * @param progress told how many more bytes are done
     */
    public void verify(LongConsumer progress) {
        zip.stream().forEach(entry -> read(entry, (position, bytes) -> {}, progress));
    }

    /**
     * Restores all files durably, or none if one fails. The checkpoint comes first and lists the other files, so a
     * broker refuses a folder whose restore was killed.
     *
     * @param shards an empty disk for each
     */
    public void unpack(List<? extends Disk> shards, LongConsumer progress) {
        try {
            for (ZipEntry entry : zip.stream().toList()) {
                shards.get(shardOf(entry))
                        .writeAtomically(nameInShard(entry), file -> read(entry, file::write, progress));
            }
        } catch (RuntimeException failed) {
            zip.stream()
                    .sorted(Comparator.comparing(BackupFile::nameInShard).reversed())
                    .forEach(entry -> {
                        shards.get(shardOf(entry)).delete(nameInShard(entry) + Disk.TEMP_SUFFIX);
                        shards.get(shardOf(entry)).delete(nameInShard(entry));
                    });
            throw failed;
        }
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }

    private static int shardOf(ZipEntry entry) {
        return ShardFolders.shardOf(entry.getName());
    }

    private static String nameInShard(ZipEntry entry) {
        return entry.getName().substring(ShardFolders.prefixOf(shardOf(entry)).length());
    }

    /** {@link ZipFile} itself compares no checksums. */
    private void read(ZipEntry entry, BiConsumer<Long, ByteBuffer> target, LongConsumer progress) {
        byte[] buffer = new byte[BUFFER_BYTES];
        try (CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
            long position = 0;
            for (int count; (count = in.readNBytes(buffer, 0, buffer.length)) > 0; ) {
                target.accept(position, ByteBuffer.wrap(buffer, 0, count));
                position += count;
                progress.accept(count);
            }
            if (in.getChecksum().getValue() != entry.getCrc()) {
                throw new ZipException("it fails its checksum");
            }
        } catch (IOException damaged) {
            throw new StoreException(
                    "%s is damaged in its file %s: %s".formatted(label, entry.getName(), damaged.getMessage()));
        }
    }
}

package dev.waypost.store.journal;

import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FileFormat;
import dev.waypost.store.disk.StoreException;
import org.jspecify.annotations.Nullable;

/**
 * A file that records how far the journal has been synced, so that recovery notices if the journal's end is lost. It is
 * never synced itself: an old or missing value is still true, and only proves less.
 */
public final class SyncedAddressFile implements AutoCloseable {
    public static final String NAME = "synced";

    private final Disk disk;
    private @Nullable DiskFile file;
    private long writtenAddress;

    public SyncedAddressFile(Disk disk) {
        this.disk = disk;
    }

    /** 0 if the file is missing, torn or damaged. */
    public static long read(Disk disk) {
        if (!disk.list().contains(NAME)) {
            return 0;
        }
        try (DiskFile file = disk.open(NAME)) {
            long[] fields = StoreException.unlessDamaged(() -> FileFormat.SYNCED.readHeader(file), fault -> {});
            return fields == null ? 0 : fields[0];
        }
    }

    /** A unit must end at the address, since recovery cuts off an unfinished unit. */
    public void raiseTo(long address) {
        if (address > writtenAddress) {
            if (file == null) {
                file = disk.create(NAME);
            }
            FileFormat.SYNCED.writeHeader(file, address);
            writtenAddress = address;
        }
    }

    @Override
    public void close() {
        if (file != null) {
            file.close();
        }
    }
}

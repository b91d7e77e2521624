package dev.waypost.salvage.check;

import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.StoreException;
import java.nio.ByteBuffer;
import java.util.List;

/** A read-only disk that reports an unreadable sector and reads it as zeros, like the bytes past a file's end. */
record ZeroFillingDisk(Disk disk, CheckFindings findings) implements Disk {
    private static final int SECTOR_BYTES = 4096;

    @Override
    public List<String> list() {
        return disk.list();
    }

    @Override
    public DiskFile open(String name) {
        return new File(name, disk.open(name), findings);
    }

    @Override
    public DiskFile create(String name) {
        throw readOnly();
    }

    @Override
    public void rename(String from, String to) {
        throw readOnly();
    }

    @Override
    public void delete(String name) {
        throw readOnly();
    }

    @Override
    public void syncFolder() {}

    private static UnsupportedOperationException readOnly() {
        return new UnsupportedOperationException("a check changes nothing");
    }

    private record File(String name, DiskFile file, long size, CheckFindings findings) implements DiskFile {
        File(String name, DiskFile file, CheckFindings findings) {
            this(name, file, file.size(), findings);
        }

        @Override
        public void read(long position, ByteBuffer target) {
            int start = target.position();
            int present = (int) Math.max(0, Math.min(target.remaining(), size - position));
            try {
                file.read(position, target.slice(start, present));
            } catch (StoreException failed) {
                readBySector(position, target.slice(start, present));
            }
            target.position(start + present);
            target.put(new byte[target.remaining()]);
        }

        @Override
        public void write(long position, ByteBuffer source) {
            throw readOnly();
        }

        @Override
        public void truncate(long size) {
            throw readOnly();
        }

        @Override
        public void sync() {}

        @Override
        public void close() {
            file.close();
        }

        private void readBySector(long position, ByteBuffer target) {
            for (int done = 0; done < target.limit(); ) {
                long at = position + done;
                int length = (int) Math.min(target.limit() - done, SECTOR_BYTES - at % SECTOR_BYTES);
                try {
                    file.read(at, target.slice(done, length));
                } catch (StoreException failed) {
                    findings.fault(name, at - at % SECTOR_BYTES, "the disk cannot read this sector");
                    target.put(done, new byte[length]);
                }
                done += length;
            }
        }
    }
}

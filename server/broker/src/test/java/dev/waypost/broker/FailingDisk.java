package dev.waypost.broker;

import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.StoreException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Predicate;

/** A real disk whose files can be made to fail their syncs, by name. */
record FailingDisk(Disk real, Predicate<String> syncsFail) implements Disk {
    static final String FOLDER = "the folder";
    static final String PROBLEM = "cannot sync: input/output error";

    @Override
    public List<String> list() {
        return real.list();
    }

    @Override
    public DiskFile open(String name) {
        return new FailingFile(real.open(name), syncsFail);
    }

    @Override
    public DiskFile create(String name) {
        return new FailingFile(real.create(name), syncsFail);
    }

    @Override
    public void rename(String from, String to) {
        real.rename(from, to);
    }

    @Override
    public void delete(String name) {
        real.delete(name);
    }

    @Override
    public void syncFolder() {
        if (syncsFail.test(FOLDER)) {
            throw new StoreException(PROBLEM);
        }
        real.syncFolder();
    }

    private record FailingFile(DiskFile real, Predicate<String> syncsFail) implements DiskFile {
        @Override
        public String name() {
            return real.name();
        }

        @Override
        public long size() {
            return real.size();
        }

        @Override
        public void read(long position, ByteBuffer target) {
            real.read(position, target);
        }

        @Override
        public void write(long position, ByteBuffer source) {
            real.write(position, source);
        }

        @Override
        public void truncate(long size) {
            real.truncate(size);
        }

        @Override
        public void sync() {
            if (syncsFail.test(real.name())) {
                throw new StoreException(PROBLEM);
            }
            real.sync();
        }

        @Override
        public void close() {
            real.close();
        }
    }
}

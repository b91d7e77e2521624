package dev.waypost.store.disk;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A folder on the heap, for a small store that is thrown away. */
public final class MemoryDisk implements Disk {
    private final Map<String, MemoryFile> files = new TreeMap<>();

    @Override
    public synchronized List<String> list() {
        return List.copyOf(files.keySet());
    }

    @Override
    public synchronized DiskFile open(String name) {
        return require(name);
    }

    @Override
    public synchronized DiskFile create(String name) {
        files.put(name, new MemoryFile(name));
        return require(name);
    }

    @Override
    public synchronized void rename(String from, String to) {
        MemoryFile file = require(from);
        files.remove(from);
        files.put(to, file);
    }

    @Override
    public synchronized void delete(String name) {
        files.remove(name);
    }

    @Override
    public void syncFolder() {}

    private MemoryFile require(String name) {
        MemoryFile file = files.get(name);
        if (file == null) {
            throw new StoreException(name + " is missing");
        }
        return file;
    }

    private static final class MemoryFile implements DiskFile {
        private final String name;
        private byte[] bytes = new byte[0];

        MemoryFile(String name) {
            this.name = name;
        }

        @Override
        public String name() {
            return name;
        }

        @Override
        public synchronized long size() {
            return bytes.length;
        }

        @Override
        public synchronized void read(long position, ByteBuffer target) {
            if (position + target.remaining() > bytes.length) {
                throw new StoreException(name + " ends at " + bytes.length);
            }
            target.put(bytes, (int) position, target.remaining());
        }

        @Override
        public synchronized void write(long position, ByteBuffer source) {
            truncate(Math.max(bytes.length, position + source.remaining()));
            source.get(bytes, (int) position, source.remaining());
        }

        @Override
        public synchronized void truncate(long size) {
            bytes = Arrays.copyOf(bytes, Math.toIntExact(size));
        }

        @Override
        public void sync() {}

        @Override
        public void close() {}
    }
}
